// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/screening.h>
#include <gnuradio/rfsei/spectrogram.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

constexpr size_t most_symbols = 16;

// Follows windows one symbol apart. Each symbol's products with those before it are summed over
// periods and over groups of bins at once, which leaves little to do for each timing.
// Each lane holds an eighth of the groups, so neighbouring groups are neighbouring columns.
struct repeat_screen {
    repeat_screen(const window_plan& plan, const std::vector<float>& signs)
        : signs(signs), length(signs.size()), bands(plan.bands), share((bands + lanes - 1) / lanes),
          columns(share + repeat_groups - 1), rows(plan.periods * repeat_group),
          slots(length - 1 + lanes), spectra(columns * slots * rows),
          lags(lanes * columns * length), products(columns * length * length), best(share),
          winners(share)
    {
        for (size_t phase = 0; phase <= repeat_phases / 2; phase++)
            for (size_t lag = 0; lag < length; lag++)
                phasors.push_back(phasor(double(phase * lag) / repeat_phases));
    }

    values* bins(size_t column, size_t symbol)
    {
        return &spectra[(column * slots + symbol % slots) * rows];
    }

    const std::vector<float>& signs;
    size_t length, bands, share, columns, rows, slots;
    std::vector<values> spectra;  // [column][symbol][period][bin in its group]
    std::vector<values> lags;     // [latest symbols][column][lag]
    std::vector<values> products; // [column][symbol][lag]
    std::vector<reals> best, winners;
    std::vector<sample> phasors; // [phase][lag]
};

// Takes one period's spectra, whose lanes are the symbols from `first` on.
RFSEI_FUSED void store(repeat_screen& screen, const values* spectra, size_t first, size_t period)
{
    per_lane<size_t> places;
    for (size_t lane = 0; lane < lanes; lane++)
        places[lane] = screen.bins(0, first + lane) - screen.bins(0, 0) + period * repeat_group;
    for (size_t column = 0; column < screen.columns; column++) {
        values* out = screen.bins(column, 0);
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

// Sums a * conj(b).
RFSEI_INLINED values dot(const values* a, const values* b, size_t count)
{
    values direct = {}, crossed = {};
    for (size_t i = 0; i < count; i += repeat_group)
        for (size_t k = i; k < i + repeat_group; k++) {
            direct = direct + a[k] * reals{b[k].real};
            crossed = crossed + a[k] * reals{b[k].imag};
        }
    return {direct.real + crossed.imag, direct.imag - crossed.real};
}

// For the run of symbols that ends at each of those from `first` on, sums the products by lag.
RFSEI_FUSED void sum_lags(repeat_screen& screen, size_t first)
{
    const size_t length = screen.length;
    size_t slots[lanes][most_symbols], past[lanes][most_symbols];
    float signs[most_symbols][most_symbols];
    for (size_t age = 0; age < length; age++) {
        for (size_t i = 0; i < lanes; i++) {
            slots[i][age] = (first + i + screen.slots - age) % screen.slots * screen.rows;
            past[i][age] = (first + i + length - age) % length * length;
        }
        for (size_t lag = 0; age + lag < length; lag++)
            signs[lag][age] = screen.signs[length - 1 - age] * screen.signs[length - 1 - age - lag];
    }
    for (size_t column = 0; column < screen.columns; column++) {
        const values* bins = screen.bins(column, 0);
        values* products = &screen.products[column * length * length];
        for (size_t i = 0; i < lanes; i++) {
            values* lags = &screen.lags[(i * screen.columns + column) * length];
            for (size_t lag = 0; lag < length; lag++)
                products[past[i][0] + lag] =
                    dot(bins + slots[i][0], bins + slots[i][lag], screen.rows);
            for (size_t lag = 0; lag < length; lag++) {
                values sum = {};
                for (size_t age = 0; age + lag < length; age++)
                    sum = sum + products[past[i][age] + lag] * signs[lag][age];
                lags[lag] = {sum.real, sum.imag};
            }
        }
    }
}

// Finds each band's best turn, for the run that ends at one of the latest symbols.
RFSEI_FUSED void score(repeat_screen& screen, size_t latest)
{
    const size_t length = screen.length;
    for (size_t column = 0; column < screen.share; column++) {
        values* lags = &screen.lags[(latest * screen.columns + column) * length];
        for (size_t lag = 0; lag < length; lag++)
            for (size_t next = 1; next < repeat_groups; next++)
                lags[lag] = lags[lag] + lags[next * length + lag];
        floats best = {}, winner = {};
        for (int phase = 0; phase <= int(repeat_phases / 2); phase++) {
            const sample* phasors = &screen.phasors[phase * length];
            floats even = {}, odd = {};
            for (size_t lag = 1; lag < length; lag++) {
                even += lags[lag].real * phasors[lag].real();
                odd += lags[lag].imag * phasors[lag].imag();
            }
            // The opposite turn has the same two sums.
            const floats turned = even + (odd < 0 ? -odd : odd), forward = floats{} + float(phase);
            const float backward = phase ? repeat_phases - phase : 0;
            winner = turned > best ? (odd < 0 ? backward : forward) : winner;
            best = turned > best ? turned : best;
        }
        screen.best[column].value = best * 2 / (lags[0].real * float(length - 1) + 1e-20f);
        screen.winners[column].value = winner;
    }
}

} // namespace

void screen_repeats(const sample* samples,
                    size_t count,
                    const window_plan& plan,
                    const std::vector<float>& signs,
                    float* scores,
                    int32_t* phases)
{
    require(plan.bands >= 1 && plan.bands <= plan.size, "there must be 1 band to as many as bins");
    require(signs.size() >= 2 && signs.size() <= most_symbols && plan.periods >= 1 &&
                plan.periods <= 1024,
            "there must be 2 to 16 symbols, and 1 to 1024 periods");
    whitened_spectrogram spectrogram(samples, count, plan.window, plan.size);
    repeat_screen screen(plan, signs);
    std::vector<values> spectra((lanes * screen.share + repeat_groups - 1) * repeat_group);
    std::vector<float> winners(screen.bands);
    const size_t bands = screen.bands, span = 2 * (signs.size() - 1), end = plan.steps + span;
    for (size_t half = 0; half < 2; half++)
        for (size_t first = half; first < end; first += 2 * lanes) {
            for (size_t period = 0; period < plan.periods; period++) {
                spectrogram.take(plan.start(period, first),
                                 2 * plan.step,
                                 plan.first_bin,
                                 spectra.size(),
                                 spectra.data());
                store(screen, spectra.data(), first / 2, period);
            }
            sum_lags(screen, first / 2);
            for (size_t step = first; step < std::min(first + 2 * lanes, end); step += 2) {
                if (step < span)
                    continue;
                score(screen, (step - first) / 2);
                unpack_run(screen.best.data(), screen.share, bands, scores + (step - span) * bands);
                unpack_run(screen.winners.data(), screen.share, bands, winners.data());
                std::copy(winners.begin(), winners.end(), phases + (step - span) * bands);
            }
        }
}

} // namespace gr::rfsei
