// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/pilot_search.h>
#include <gnuradio/rfsei/resampler.h>

#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr double tiny = 1e-30;

RFSEI_FUSED std::vector<sample> times_conjugate(const sample* a, const sample* b, size_t count)
{
    std::vector<sample> products(a, a + count);
    for (size_t i = 0; i < count; i++)
        products[i] *= std::conj(b[i]);
    return products;
}

// Returns the power at each delay, in that many steps for each element.
std::vector<float> delay_powers(const sample* values, series sequence, size_t steps)
{
    const auto gains = times_conjugate(values, sequence.data, sequence.size);
    return power_spectrum(series::of(gains), steps * sequence.size);
}

// Returns the next size from 4, 5 or 6 times a power of two.
size_t quick_size(size_t least)
{
    size_t octave = 1;
    while (8 * octave < least)
        octave *= 2;
    const size_t factor = std::max<size_t>((least + octave - 1) / octave, 4);
    return octave * (factor == 7 ? 8 : factor);
}

// Replaces the first `width` inputs by their steps, and writes the energy of those.
RFSEI_FUSED void take_steps(lane_fft& fft, size_t width, reals& energies)
{
    floats sum = {};
    for (size_t n = 0; n + 1 < width; n++) {
        const values& next = fft.in(n + 1);
        const values step = fft.in(n)*values{next.real, -next.imag};
        sum += power(step).value;
        fft.in(n) = {step.real, step.imag};
    }
    fft.in(width - 1) = values{};
    energies.value = sum;
}

RFSEI_FUSED void strongest_bins(const values* bins, size_t count, reals& powers, reals& places)
{
    floats most = {}, where = {}, bin = {};
    for (size_t i = 0; i < count; i++, bin += 1) {
        const floats own = power(bins[i]).value;
        where = own > most ? bin : where;
        most = own > most ? own : most;
    }
    powers.value = most, places.value = where;
}

// Returns the energy of each `length` elements in a row.
RFSEI_FUSED std::vector<float> run_energies(series row, size_t length)
{
    std::vector<float> powers(row.size), flanks(row.size - flank + 1);
    for (size_t i = 0; i < row.size; i++)
        powers[i] = std::norm(row.data[i]);
    for (size_t i = 0; i < flanks.size(); i++)
        flanks[i] = std::accumulate(&powers[i] + 1, &powers[i] + flank, powers[i]);
    powers.assign(flanks.begin(), flanks.end() - (length - flank));
    for (size_t later = flank; later < length; later += flank)
        for (size_t i = 0; i < powers.size(); i++)
            powers[i] += flanks[i + later];
    return powers;
}

RFSEI_FUSED void square_gaps(const sample* totals, size_t gap, size_t count, float* __restrict out)
{
    for (size_t first = 0; first < count; first++)
        out[first] = std::norm(totals[first + gap] - totals[first]);
}

} // namespace

std::vector<sample> zadoff_chu(size_t length, double rate)
{
    const auto fall = std::polar(1.0, -2 * M_PI * rate);
    // NR cuts its sequences of 30 from those of 31, without their first element
    // (TS 38.211 5.2.2.2).
    std::complex<double> step = length == 30 ? fall : 1, value = step;
    std::vector<sample> sequence(length);
    for (sample& element : sequence) {
        element = sample(value);
        value *= step *= fall;
    }
    return sequence;
}

std::vector<sample> steps(series row)
{
    return times_conjugate(row.data, row.data + 1, row.size - 1);
}

std::vector<tone> step_tones(const symbol_rows& rows)
{
    require(rows.width >= 1, "a row must have an element");
    lane_fft fft(quick_size(3 * (rows.width - 1) / 2));
    const std::vector<sample> window(rows.width, 1);
    std::vector<tone> tones;
    for (size_t row = 0; row < rows.count; row += lanes) {
        reals energies, powers, bins;
        fft.load(rows.values, rows.count * rows.width, spaced(row, rows.width), window);
        take_steps(fft, rows.width, energies);
        fft.execute();
        strongest_bins(fft.out(), fft.size(), powers, bins);
        for (size_t lane = 0; lane < std::min(lanes, rows.count - row); lane++)
            tones.push_back({float(powers.value[lane] / (energies.value[lane] + tiny)),
                             double(bins.value[lane]) / fft.size()});
    }
    return tones;
}

part strongest_part(series row, size_t length)
{
    require(length && length % flank == 0 && length <= row.size,
            "a part must be whole flanks, within a row");
    const auto sums = run_energies(row, length);
    const size_t first = strongest(sums.data(), sums.size()), stop = first + length;
    const size_t below = std::min(flank, first), above = std::min(flank, row.size - stop);
    const double beside =
        std::max(energy(row.data + first - below, below), energy(row.data + stop, above));
    return {first, float(sums[first] / length / (beside / flank + tiny))};
}

std::vector<part> best_runs(series row, double rate, const std::vector<size_t>& lengths)
{
    std::vector<sample> totals(row.size);
    rotate(steps(row).data(), row.size - 1, -rate, totals.data() + 1);
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    std::vector<float> powers(row.size);
    std::vector<part> runs;
    for (const size_t length : lengths) {
        square_gaps(totals.data(), length - 1, row.size - length + 1, powers.data());
        const size_t first = strongest(powers.data(), row.size - length + 1);
        runs.push_back({first, powers[first] / length});
    }
    return runs;
}

delay_match best_delay(const sample* values, series sequence)
{
    const auto powers = delay_powers(values, sequence, delay_steps);
    const size_t best = strongest(powers.data(), powers.size());
    return {float(powers[best] / (sequence.size * energy(values, sequence.size) + tiny)),
            double(best) / powers.size()};
}

float explained(const sample* values, series sequence, size_t reach, float price)
{
    const auto powers = delay_powers(values, sequence, 2);
    const size_t size = powers.size(), middle = size + strongest(powers.data(), size);
    float sum = 0;
    for (size_t path = middle - reach; path <= middle + reach; path++)
        sum += std::max(powers[path % size] / sequence.size - price, 0.0f);
    return sum / 2;
}

} // namespace gr::rfsei
