// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/beams.h>
#include <gnuradio/rfsei/lane_fft.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace gr::rfsei
{
namespace
{

// Every antenna's spectrum of eight frames, one in each of eight rows, from the lowest frequency
// up.
class transformer
{
public:
    transformer(const antenna_samples& in, const cell_grid& grid)
        : window(grid.size), d_in(in), d_grid(grid)
    {
        for (size_t i = 0; i < grid.size; i++)
            window[i] = (i % 2 ? -1 : 1) * std::sin(M_PI * (i + 0.5) / grid.size) *
                        std::sqrt(2.0 / grid.size);
        d_ffts.reserve(in.antennas);
        for (size_t antenna = 0; antenna < in.antennas; antenna++)
            spectra.push_back(d_ffts.emplace_back(grid.size).out());
    }

    size_t frames_in_row() const { return std::min(d_grid.tall, d_grid.frames(d_in.count)); }

    void transform(size_t first_row, size_t frame)
    {
        const ptrdiff_t hop = d_grid.size / 2;
        starts = spaced(first_row, d_grid.tall * hop, (ptrdiff_t(frame) - 1) * hop);
        for (size_t antenna = 0; antenna < d_in.antennas; antenna++) {
            d_ffts[antenna].load(d_in.samples + antenna * d_in.count, d_in.count, starts, window);
            d_ffts[antenna].execute();
        }
    }

    std::vector<sample> window;
    std::vector<const values*> spectra;
    per_lane<ptrdiff_t> starts;

private:
    antenna_samples d_in;
    cell_grid d_grid;
    std::vector<lane_fft> d_ffts;
};

// Adds a * conj(b) over each column's bins to that column's sum.
RFSEI_FUSED void add_products(const values* a, const values* b, const cell_grid& grid, values* sums)
{
    for (size_t first = 0; first < grid.size; first += grid.wide, sums++) {
        values sum = *sums;
        for (size_t bin = first; bin < first + grid.wide; bin++)
            sum = sum + a[bin] * values{b[bin].real, -b[bin].imag};
        *sums = sum;
    }
}

// Loads the inverse transform with the spectra times weights[column][antenna].
RFSEI_FUSED void combine(const std::vector<const values*>& spectra,
                         const values* weights,
                         const cell_grid& grid,
                         lane_fft& inverse)
{
    for (size_t first = 0; first < grid.size; first += grid.wide, weights += spectra.size())
        for (size_t bin = first; bin < first + grid.wide; bin++) {
            values sum = {};
            for (size_t antenna = 0; antenna < spectra.size(); antenna++)
                sum = sum + spectra[antenna][bin] * weights[antenna];
            inverse.inverse_in(bin) = sum;
        }
}

RFSEI_FUSED void
add_windowed(const sample* frame, const sample* window, size_t count, sample* __restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] += frame[i] * window[i].real();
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
    const size_t n = in.antennas, rows = grid.rows(in.count), columns = grid.columns();
    transformer frames(in, grid);
    std::vector<values> sums(n * n * columns); // [i][j][column], for j from i on
    for (size_t first = 0; first < rows; first += lanes) {
        std::fill(sums.begin(), sums.end(), values{});
        for (size_t frame = 0; frame < frames.frames_in_row(); frame++) {
            frames.transform(first, frame);
            for (size_t i = 0; i < n; i++)
                for (size_t j = i; j < n; j++)
                    add_products(
                        frames.spectra[i], frames.spectra[j], grid, &sums[(i * n + j) * columns]);
        }
        for (size_t lane = 0; lane < std::min(lanes, rows - first); lane++)
            for (size_t column = 0; column < columns; column++, out += n * n)
                for (size_t i = 0; i < n; i++)
                    for (size_t j = i; j < n; j++) {
                        const values& sum = sums[(i * n + j) * columns + column];
                        out[j * n + i] = {sum.real[lane], -sum.imag[lane]};
                        out[i * n + j] = {sum.real[lane], i == j ? 0 : sum.imag[lane]};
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
    const size_t n = in.antennas, rows = grid.rows(in.count), columns = grid.columns();
    const ptrdiff_t size = grid.size;
    transformer frames(in, grid);
    lane_fft inverse(size);
    std::vector<values> chosen(beams * columns * n); // [beam][column][antenna]
    std::vector<sample> parts(lanes * size);
    std::fill_n(out, beams * in.count, 0);

    for (size_t first = 0; first < rows; first += lanes) {
        const size_t used = std::min(lanes, rows - first);
        for (size_t lane = 0; lane < used; lane++)
            for (size_t column = 0; column < columns; column++) {
                const sample* own =
                    weights + choices[(first + lane) * columns + column] * beams * n;
                for (size_t beam = 0; beam < beams; beam++)
                    for (size_t antenna = 0; antenna < n; antenna++, own++) {
                        // The two windows and transforms together have a gain of 2.
                        values& weight = chosen[(beam * columns + column) * n + antenna];
                        weight.real[lane] = own->real() / 2;
                        weight.imag[lane] = own->imag() / 2;
                    }
            }
        for (size_t frame = 0; frame < frames.frames_in_row(); frame++) {
            frames.transform(first, frame);
            for (size_t beam = 0; beam < beams; beam++) {
                combine(frames.spectra, chosen.data() + beam * columns * n, grid, inverse);
                inverse.execute();
                unpack(inverse.out(), 2 * size, used, 2 * size, parts.data());
                for (size_t lane = 0; lane < used; lane++) {
                    const ptrdiff_t start = frames.starts[lane];
                    const ptrdiff_t from = std::max<ptrdiff_t>(-start, 0),
                                    to = std::min(size, ptrdiff_t(in.count) - start);
                    if (from < to)
                        add_windowed(&parts[lane * size + from],
                                     &frames.window[from],
                                     to - from,
                                     out + beam * in.count + (start + from));
                }
            }
        }
    }
}

} // namespace gr::rfsei
