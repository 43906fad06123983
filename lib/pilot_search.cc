// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/pilot_search.h>
#include <gnuradio/rfsei/products.h>
#include <gnuradio/rfsei/resampler.h>

#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr double tiny = 1e-30;

// Returns the power at each delay, in that many steps for each element.
std::vector<float> delay_powers(const sample* values, series sequence, size_t steps)
{
    std::vector<sample> gains(sequence.size);
    times_conjugate(values, sequence.data, sequence.size, gains.data());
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

// Writes each element's power, and the energy of each flank.
RFSEI_FUSED void flank_energies(series row, float* __restrict powers, float* __restrict flanks)
{
    for (size_t i = 0; i < row.size; i++)
        powers[i] = std::norm(row.data[i]);
    for (size_t i = 0; i < row.size - flank + 1; i++)
        flanks[i] = powers[i] + powers[i + 1] + powers[i + 2] + powers[i + 3] + powers[i + 4] +
                    powers[i + 5];
}

RFSEI_FUSED void add(const float* values, size_t count, float* __restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += values[i];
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
    std::vector<sample> products(row.size - 1);
    times_conjugate(row.data, row.data + 1, products.size(), products.data());
    return products;
}

std::vector<tone> step_tones(const symbol_rows& rows)
{
    require(rows.width >= 1, "a row must have an element");
    lane_fft fft(quick_size(3 * (rows.width - 1) / 2));
    std::vector<sample> padded(lanes * fft.size());
    std::vector<tone> tones;
    for (size_t first = 0; first < rows.count; first += lanes) {
        const size_t used = std::min(lanes, rows.count - first);
        per_lane<double> energies;
        for (size_t lane = 0; lane < used; lane++) {
            const sample* row = rows.row(first + lane).data;
            times_conjugate(row, row + 1, rows.width - 1, &padded[lane * fft.size()]);
            energies[lane] = energy(&padded[lane * fft.size()], rows.width - 1) + tiny;
        }
        fft.load(padded.data(), padded.size(), spaced(0, fft.size()));
        fft.execute();
        reals powers, bins;
        strongest_bins(fft.out(), fft.size(), powers, bins);
        for (size_t lane = 0; lane < used; lane++)
            tones.push_back({float(powers.value[lane] / energies[lane]),
                             double(bins.value[lane]) / fft.size()});
    }
    return tones;
}

std::vector<part> strongest_parts(series row, size_t longest)
{
    std::vector<part> parts;
    if (row.size < flank)
        return parts;
    std::vector<float> sums(row.size), flanks(row.size);
    flank_energies(row, sums.data(), flanks.data());
    sums = flanks;
    for (size_t length = 2 * flank; length <= std::min(longest, row.size); length += flank) {
        const size_t places = row.size - length + 1;
        add(&flanks[length - flank], places, sums.data());
        const size_t first = strongest(sums.data(), places), stop = first + length;
        const size_t below = std::min(flank, first), above = std::min(flank, row.size - stop);
        const double beside =
            std::max(energy(row.data + first - below, below), energy(row.data + stop, above));
        parts.push_back({first, float(sums[first] / length / (beside / flank + tiny))});
    }
    return parts;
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
