// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/symbols.h>

#include <algorithm>
#include <cstring>

namespace gr::rfsei
{
namespace
{

constexpr size_t longest_run = 256; // before rounding errors in a turning phase could matter

// Up to eight symbols from a first one on, and the windows that they are read in.
struct windows {
    windows(const ofdm_format& format, const std::vector<double>& bodies, size_t first)
        : used(std::min(lanes, bodies.size() - first))
    {
        for (size_t lane = 0; lane < lanes; lane++) {
            const double body = bodies[first + std::min(lane, used - 1)];
            require(std::abs(body - format.lead) < 1e15, "a symbol's place must be finite");
            starts[lane] = std::llrint(body - format.lead);
            delays[lane] = (body - starts[lane]) / format.size;
        }
    }

    size_t used;
    per_lane<ptrdiff_t> starts;
    per_lane<double> delays; // of each body in its window, as a share of it
};

// Subcarriers in a row, and the phase of each that undoes its window's delay and start.
struct run {
    size_t column, bin, count;
    values first, step;
};

template <typename Use>
void for_each_run(const ofdm_format& format,
                  const windows& at,
                  const std::vector<int64_t>& subcarriers,
                  Use use)
{
    const int64_t size = format.size;
    const values step = phasors([&](size_t lane) { return at.delays[lane]; });
    for (size_t column = 0, count; column < subcarriers.size(); column += count) {
        const int64_t first = subcarriers[column];
        for (count = 1; count < std::min(longest_run, subcarriers.size() - column); count++)
            if (subcarriers[column + count] - int64_t(count) != first)
                break;
        const values phase = phasors([&](size_t lane) {
            return at.delays[lane] * (first + format.shift) - format.frequency * at.starts[lane];
        });
        use(run{column, size_t((first % size + size) % size), count, phase, step});
    }
}

RFSEI_FUSED void take_run(lane_fft& fft, const run& along, values* columns)
{
    const values *bins = fft.out(), step = {along.step.real, along.step.imag};
    values phase = {along.first.real, along.first.imag}, *out = columns + along.column;
    for (size_t i = 0, bin = along.bin, size = fft.size(), count = along.count; i < count; i++) {
        out[i] = bins[bin] * phase;
        phase = phase * step;
        bin = bin + 1 < size ? bin + 1 : 0;
    }
}

RFSEI_FUSED void put_run(const per_lane<const sample*>& rows, const run& along, lane_fft& fft)
{
    values phase = {along.first.real, -along.first.imag};
    for (size_t i = 0, bin = along.bin; i < along.count; i++) {
        values column;
        for (size_t lane = 0; lane < lanes; lane++) {
            column.real[lane] = rows[lane][along.column + i].real();
            column.imag[lane] = rows[lane][along.column + i].imag();
        }
        fft.inverse_in(bin) = column * phase;
        phase = phase * values{along.step.real, -along.step.imag};
        bin = bin + 1 < fft.size() ? bin + 1 : 0;
    }
}

// Returns the format's frequency, or its opposite, at the level that keeps a transform unitary.
std::vector<sample> carrier(const ofdm_format& format, size_t count, int sign)
{
    require(std::isfinite(format.lead + format.frequency + format.shift),
            "the format must be finite");
    std::vector<sample> wave(count, 1 / std::sqrt(float(format.size)));
    const double frequency = format.frequency + format.shift / format.size;
    rotate(std::vector(wave).data(), count, sign * frequency, wave.data());
    return wave;
}

RFSEI_FUSED void
take_away(const sample* wave, const sample* turning, size_t count, sample* __restrict samples)
{
    for (size_t n = 0; n < count; n++)
        samples[n] -= wave[n] * turning[n];
}

RFSEI_FUSED void
add_products(const sample* later, const sample* earlier, size_t count, sample* __restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += later[i] * std::conj(earlier[i]);
}

} // namespace

void demodulate(const sample* samples,
                size_t count,
                const ofdm_format& format,
                const std::vector<double>& bodies,
                const std::vector<int64_t>& subcarriers,
                sample* grid)
{
    lane_fft fft(format.size);
    const auto window = carrier(format, format.size, -1);
    const size_t width = subcarriers.size();
    std::vector<values> columns(width);
    for (size_t row = 0; row < bodies.size(); row += lanes) {
        const windows at(format, bodies, row);
        fft.load(samples, count, at.starts, window);
        fft.execute();
        for_each_run(format, at, subcarriers, [&](const run& along) {
            take_run(fft, along, columns.data());
        });
        unpack(columns.data(), 2 * width, at.used, 2 * width, grid + row * width);
    }
}

void subtract(sample* samples,
              size_t count,
              const ofdm_format& format,
              const std::vector<double>& bodies,
              const std::vector<int64_t>& subcarriers,
              const sample* grid)
{
    lane_fft fft(format.size);
    require(format.lead >= 0 && format.lead <= format.size, "the prefix must fit the body");
    const ptrdiff_t size = format.size, length = size + std::lrint(format.lead);
    const auto turning = carrier(format, length, 1);
    std::vector<sample> waves(lanes * length);
    for (size_t row = 0; row < bodies.size(); row += lanes) {
        const windows at(format, bodies, row);
        per_lane<const sample*> rows;
        for (size_t lane = 0; lane < lanes; lane++)
            rows[lane] = grid + (row + std::min(lane, at.used - 1)) * subcarriers.size();
        std::memset(fft.out(), 0, size * sizeof(values));
        for_each_run(format, at, subcarriers, [&](const run& along) { put_run(rows, along, fft); });
        fft.execute();
        unpack(fft.out(), 2 * size, at.used, 2 * length, waves.data());
        for (size_t lane = 0; lane < at.used; lane++) {
            sample* wave = &waves[lane * length];
            std::copy_n(wave, length - size, wave + size);
            const auto first = std::clamp<ptrdiff_t>(-at.starts[lane], 0, length);
            const auto last =
                std::clamp<ptrdiff_t>(ptrdiff_t(count) - at.starts[lane], first, length);
            if (last > first)
                take_away(
                    wave + first, &turning[first], last - first, samples + at.starts[lane] + first);
        }
    }
}

void frame_powers(
    const sample* samples, size_t count, size_t size, size_t frames, size_t rows, float* powers)
{
    lane_fft fft(size);
    const size_t upper = (size + 1) / 2, lower = size - upper;
    for (size_t row = 0; row < rows; row += lanes) {
        std::vector<reals> sums(size);
        for (size_t frame = 0; frame < frames; frame++) {
            fft.load(samples, count, spaced(row, frames * size, frame * size));
            fft.execute();
            add_powers(fft.out() + upper, lower, sums.data());
            add_powers(fft.out(), upper, sums.data() + lower);
        }
        unpack(sums.data(), size, std::min(lanes, rows - row), size, powers + row * size);
    }
}

void fold_products(const sample* samples, size_t count, size_t lag, size_t period, sample* sums)
{
    require(period >= 1, "the period must be at least one sample");
    std::fill_n(sums, period, 0);
    for (size_t n = 0; lag < count && n < count - lag; n += period)
        add_products(samples + n + lag, samples + n, std::min(period, count - lag - n), sums);
}

} // namespace gr::rfsei
