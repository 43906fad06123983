// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/beams.h>
#include <gnuradio/rfsei/fft.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace gr::rfsei
{
namespace
{

// Rows of complex values, with the real parts of each row before its imaginary ones.
class planes
{
public:
    planes(size_t rows, size_t size) : d_size(size), d_values(2 * rows * size) {}

    float* operator[](size_t row) { return &d_values[2 * row * d_size]; }
    void clear() { std::fill(d_values.begin(), d_values.end(), 0); }

private:
    size_t d_size;
    std::vector<float> d_values;
};

RFSEI_VECTORISED void multiply(const sample* in, const float* window, size_t size, sample* out)
{
    for (size_t i = 0; i < 2 * size; i++)
        reinterpret_cast<float*>(out)[i] = reinterpret_cast<const float*>(in)[i] * window[i];
}

RFSEI_VECTORISED void split(const sample* in, size_t size, float* __restrict out)
{
    for (size_t i = 0; i < size; i++) {
        out[i] = in[i].real();
        out[size + i] = in[i].imag();
    }
}

// sums += a * conj(b)
RFSEI_VECTORISED void
add_products(const float* a, const float* b, size_t size, float* __restrict sums)
{
    for (size_t i = 0; i < size; i++) {
        sums[i] += a[i] * b[i] + a[size + i] * b[size + i];
        sums[size + i] += a[size + i] * b[i] - a[i] * b[size + i];
    }
}

// The spectra of one frame at a time, from the lowest frequency up.
class transformer
{
public:
    transformer(const antenna_samples& in, size_t size)
        : spectra(in.antennas, size), window(2 * size), d_in(in), d_fft(size, fft::forward)
    {
        for (size_t i = 0; i < 2 * size; i++)
            window[i] = (i / 2 % 2 ? -1 : 1) * std::sin(M_PI * (i / 2 + 0.5) / size) *
                        std::sqrt(2.0 / size);
    }

    void transform(ptrdiff_t start)
    {
        const size_t size = window.size() / 2;
        const bool is_inside = start >= 0 && start + size <= d_in.count;
        for (size_t antenna = 0; antenna < d_in.antennas; antenna++) {
            const sample* samples = d_in.samples + antenna * d_in.count;
            if (!is_inside)
                d_fft.load(samples, d_in.count, start);
            multiply(is_inside ? samples + start : d_fft.in(), window.data(), size, d_fft.in());
            d_fft.execute();
            split(d_fft.out(), size, spectra[antenna]);
        }
    }

    planes spectra;
    std::vector<float> window; // each weight twice, for I and Q

private:
    antenna_samples d_in;
    fft d_fft;
};

ptrdiff_t start_of(size_t frame, const cell_grid& grid)
{
    return (ptrdiff_t(frame) - 1) * ptrdiff_t(grid.size / 2);
}

} // namespace

void pick_antenna(
    const sample* frames, size_t stride, size_t count, sample offset, float scale, sample* out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (frames[i * stride] - offset) * scale;
}

void cell_covariances(const antenna_samples& in, const cell_grid& grid, sample* out)
{
    const size_t n = in.antennas, size = grid.size, frames = grid.frames(in.count);
    transformer frame(in, size);
    planes sums(n * (n + 1) / 2, size);
    for (size_t first = 0; first < frames; first += grid.tall) {
        sums.clear();
        for (size_t index = first; index < std::min(first + grid.tall, frames); index++) {
            frame.transform(start_of(index, grid));
            for (size_t i = 0, pair = 0; i < n; i++)
                for (size_t j = i; j < n; j++)
                    add_products(frame.spectra[i], frame.spectra[j], size, sums[pair++]);
        }
        for (size_t bin = 0; bin < size; bin += grid.wide, out += n * n)
            for (size_t i = 0, pair = 0; i < n; i++)
                for (size_t j = i; j < n; j++, pair++) {
                    sample sum = 0;
                    for (size_t part = bin; part < bin + grid.wide; part++)
                        sum += sample(sums[pair][part], sums[pair][size + part]);
                    out[j * n + i] = std::conj(sum);
                    out[i * n + j] = sum;
                }
    }
}

void cell_beams(const antenna_samples& in,
                const cell_grid& grid,
                const uint16_t* choices,
                const sample* weights,
                size_t beams,
                sample* out)
{
    const size_t n = in.antennas, size = grid.size, frames = grid.frames(in.count);
    transformer frame(in, size);
    fft inverse(size, fft::inverse);
    planes conjugates(beams * n, size), sum(1, size);
    std::vector<uint16_t> loaded(grid.columns());
    std::vector<sample> part(size);
    std::fill_n(out, beams * in.count, 0);

    for (size_t index = 0; index < frames; index++) {
        for (size_t column = 0; index % grid.tall == 0 && column < loaded.size(); column++) {
            const uint16_t choice = choices[index / grid.tall * loaded.size() + column];
            if (index && choice == loaded[column])
                continue;
            loaded[column] = choice;
            for (size_t i = 0; i < beams * n; i++) {
                // The two windows and transforms together have a gain of 2.
                const sample weight = std::conj(weights[choice * beams * n + i]) * 0.5f;
                std::fill_n(conjugates[i] + column * grid.wide, grid.wide, weight.real());
                std::fill_n(conjugates[i] + size + column * grid.wide, grid.wide, weight.imag());
            }
        }
        const ptrdiff_t start = start_of(index, grid);
        const size_t first = std::max<ptrdiff_t>(-start, 0),
                     last = std::min<ptrdiff_t>(size, ptrdiff_t(in.count) - start);
        frame.transform(start);
        for (size_t beam = 0; beam < beams; beam++) {
            sum.clear();
            for (size_t antenna = 0; antenna < n; antenna++)
                add_products(frame.spectra[antenna], conjugates[beam * n + antenna], size, sum[0]);
            for (size_t bin = 0; bin < size; bin++)
                inverse.in()[bin] = {sum[0][bin], sum[0][size + bin]};
            inverse.execute();
            multiply(inverse.out(), frame.window.data(), size, part.data());
            sample* target = out + beam * in.count;
            for (size_t i = first; i < last; i++)
                target[start + i] += part[i];
        }
    }
}

} // namespace gr::rfsei
