// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/screening.h>
#include <gnuradio/rfsei/spectrogram.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

constexpr size_t length = repeat_symbols;
constexpr size_t span = 2 * length - 1; // steps from a run's first window to its last
constexpr size_t chunk = 4 * lanes;     // steps that are worked while a column is in the cache

using by_lag = std::array<values, length>;

// Each window's products with those whole symbols before it are summed over periods and over a
// group of bins at once, which leaves little to do for each timing. Each lane holds an eighth of
// the groups, so neighbouring groups are neighbouring columns.
struct repeat_screen {
    static constexpr size_t slots = span + chunk;

    repeat_screen(const window_plan& plan, const std::vector<float>& cover)
        : share((plan.bands + lanes - 1) / lanes), columns(share + repeat_groups - 1),
          rows(plan.periods * repeat_group), spectra(columns * slots * rows),
          products(columns * span), best(chunk * share), winners(chunk * share)
    {
        for (size_t lag = 0; lag < length; lag++) {
            for (size_t symbol = lag; symbol < length; symbol++)
                signs[lag][symbol] = cover[symbol] * cover[symbol - lag];
            for (size_t phase = 0; phase <= repeat_phases / 2; phase++)
                phasors[phase][lag] = phasor(double(phase * lag) / repeat_phases);
        }
    }

    size_t share, columns, rows;
    std::vector<values> spectra;      // [column][step, in a ring][period][bin in its group]
    std::vector<by_lag> products;     // [column][step], of those before the chunk
    std::vector<reals> best, winners; // [step of the chunk][column]
    float signs[length][length];      // [lag][symbol]
    sample phasors[repeat_phases / 2 + 1][length];
};

// Takes one period's spectra, whose lanes are the steps from `first` on.
RFSEI_FUSED void store(repeat_screen& screen, const values* spectra, size_t first, size_t period)
{
    per_lane<size_t> places;
    for (size_t lane = 0; lane < lanes; lane++)
        places[lane] = (first + lane) % screen.slots * screen.rows + period * repeat_group;
    for (size_t column = 0; column < screen.columns; column++) {
        values* out = &screen.spectra[column * screen.slots * screen.rows];
        for (size_t member = 0; member < repeat_group; member++)
            for (floats values::* part : {&values::real, &values::imag}) {
                floats square[lanes];
                for (size_t lane = 0; lane < lanes; lane++)
                    square[lane] =
                        spectra[(lane * screen.share + column) * repeat_group + member].*part;
                transpose(square);
                for (size_t lane = 0; lane < lanes; lane++)
                    out[places[lane] + member].*part = square[lane];
            }
    }
}

// Writes a step's products at `count` lags, whose bins are at those places.
template <size_t count>
RFSEI_INLINED void
multiply(const values* own, const values* bins, const size_t* places, size_t rows, values* out)
{
    values sums[count] = {};
    for (size_t row = 0; row < rows; row++)
#pragma GCC unroll 8
        for (size_t lag = 0; lag < count; lag++) {
            const values &a = own[row], &b = bins[places[lag] + row];
            sums[lag] = {sums[lag].real + a.real * b.real + a.imag * b.imag,
                         sums[lag].imag + a.imag * b.real - a.real * b.imag};
        }
#pragma GCC unroll 8
    for (size_t lag = 0; lag < count; lag++)
        out[lag] = {sums[lag].real, sums[lag].imag};
}

// For each step of the chunk, sums by lag the signed products of the run that ends there.
RFSEI_FUSED void
sum_lags(repeat_screen& screen, size_t column, size_t first, size_t steps, by_lag* sums)
{
    by_lag products[span + chunk], *kept = &screen.products[column * span];
    std::copy_n(kept, span, products);
    const values* bins = &screen.spectra[column * screen.slots * screen.rows];
    for (size_t step = 0; step < steps; step++) {
        size_t places[length];
        for (size_t lag = 0; lag < length; lag++)
            places[lag] = (first + step + screen.slots - 2 * lag) % screen.slots * screen.rows;
        constexpr size_t near = (length + 1) / 2; // as many sums as there are registers for
        values* latest = products[span + step].data();
        multiply<near>(bins + places[0], bins, places, screen.rows, latest);
        multiply<length - near>(bins + places[0], bins, places + near, screen.rows, latest + near);
    }
    std::copy_n(products + steps, span, kept);
    for (size_t step = 0; step < span + steps - 1; step++) // a symbol is two windows
        for (size_t lag = 0; lag < length; lag++)
            products[step][lag] = products[step][lag] + products[step + 1][lag];
    for (size_t step = 0; step < steps; step++)
#pragma GCC unroll 16
        for (size_t lag = 0; lag < length; lag++) {
            values sum = {};
#pragma GCC unroll 16
            for (size_t symbol = lag; symbol < length; symbol++)
                sum = sum + products[step + 2 * symbol][lag] * screen.signs[lag][symbol];
            sums[step][lag] = {sum.real, sum.imag};
        }
}

// Finds a band's best turn, given the sums of its groups.
RFSEI_FUSED void
score(repeat_screen& screen, const by_lag (*groups)[chunk], size_t step, size_t column)
{
    by_lag lags;
    for (size_t lag = 0; lag < length; lag++)
        lags[lag] = groups[0][step][lag] + groups[1][step][lag] + groups[2][step][lag];
    floats best = {}, winner = {};
    for (int phase = 0; phase <= int(repeat_phases / 2); phase++) {
        floats even = {}, odd = {};
        for (size_t lag = 1; lag < length; lag++) {
            even += lags[lag].real * screen.phasors[phase][lag].real();
            odd += lags[lag].imag * screen.phasors[phase][lag].imag();
        }
        // The opposite turn has the same two sums.
        const floats turned = even + (odd < 0 ? -odd : odd), forward = floats{} + float(phase);
        const float backward = phase ? repeat_phases - phase : 0;
        winner = turned > best ? (odd < 0 ? backward : forward) : winner;
        best = turned > best ? turned : best;
    }
    screen.best[step * screen.share + column].value =
        best * 2 / (lags[0].real * float(length - 1) + 1e-20f);
    screen.winners[step * screen.share + column].value = winner;
}

void score_chunk(repeat_screen& screen, size_t first, size_t steps)
{
    static_assert(repeat_groups == 3);
    by_lag latest[repeat_groups][chunk];
    for (size_t column = 0; column < screen.columns; column++) {
        sum_lags(screen, column, first, steps, latest[column % repeat_groups]);
        for (size_t step = 0; column + 1 >= repeat_groups && step < steps; step++)
            score(screen, latest, step, column + 1 - repeat_groups);
    }
}

} // namespace

void screen_repeats(const sample* samples,
                    size_t count,
                    const window_plan& plan,
                    const std::vector<float>& cover,
                    float* scores,
                    int32_t* phases)
{
    require(plan.bands >= 1 && plan.bands <= plan.size, "there must be 1 band to as many as bins");
    require(cover.size() == length && plan.periods >= 1 && plan.periods <= 1024,
            "there must be 11 symbols, and 1 to 1024 periods");
    whitened_spectrogram spectrogram(samples, count, plan.window, plan.size);
    repeat_screen screen(plan, cover);
    std::vector<values> spectra((lanes * screen.share + repeat_groups - 1) * repeat_group);
    std::vector<float> winners(plan.bands);
    for (size_t first = 0, end = plan.steps + span; first < end; first += chunk) {
        const size_t steps = std::min(chunk, end - first);
        for (size_t period = 0; period < plan.periods; period++)
            for (size_t step = first; step < first + steps; step += lanes) {
                spectrogram.take(plan.start(period, step),
                                 plan.step,
                                 plan.first_bin,
                                 spectra.size(),
                                 spectra.data());
                store(screen, spectra.data(), step, period);
            }
        score_chunk(screen, first, steps);
        for (size_t step = std::max(first, span); step < first + steps; step++) {
            const size_t from = (step - first) * screen.share, to = (step - span) * plan.bands;
            unpack_run(&screen.best[from], screen.share, plan.bands, scores + to);
            unpack_run(&screen.winners[from], screen.share, plan.bands, winners.data());
            std::copy(winners.begin(), winners.end(), phases + to);
        }
    }
}

} // namespace gr::rfsei
