// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/prefix_screen.h>

#include <algorithm>
#include <numeric>

namespace gr::rfsei
{
namespace
{

// In a millisecond at 15 kHz. Both kinds of symbol and prefix are about a whole number of cells.
constexpr size_t base_cells = 840;

struct format {
    size_t symbol, prefix; // cells
};
constexpr format normal{60, 4}, extended{70, 14};

RFSEI_FUSED void
add_products(const sample* samples, size_t lag, size_t count, sample* __restrict sums)
{
    for (size_t n = 0; n < count; n++)
        sums[n] += samples[n + lag] * std::conj(samples[n]);
}

// Each period starts at its own nearest sample, so a period need not be a whole number of them.
std::vector<sample> fold(series samples, size_t lag, double period, size_t cells)
{
    const size_t count = samples.size - lag, whole = std::min<double>(period, count);
    std::vector<sample> sums(whole);
    size_t laps = 0, last = 0;
    for (size_t start = 0; start < count; start = std::llround(++laps * period)) {
        last = std::min(whole, count - start);
        add_products(samples.data + start, lag, last, sums.data());
    }
    // A tone repeats everywhere, and not only in the prefixes.
    const sample mean = std::reduce(sums.begin(), sums.end()) / float((laps - 1) * whole + last);
    std::vector<sample> folded(cells);
    for (size_t cell = 0, start = 0, stop; cell < cells; cell++, start = stop) {
        stop = std::min<size_t>((cell + 1) * (period / cells) + 0.5, whole);
        const size_t terms = (laps - 1) * (stop - start) + std::clamp(last, start, stop) - start;
        folded[cell] = std::reduce(sums.data() + start, sums.data() + stop) - mean * float(terms);
    }
    return folded;
}

RFSEI_VECTORISED float best_score(const std::vector<sample>& folded, const format& cells)
{
    std::vector<sample> round(folded), windows(folded.size()), common(cells.symbol);
    round.insert(round.end(), folded.begin(), folded.begin() + cells.prefix);
    for (size_t later = 0; later < cells.prefix; later++)
        for (size_t cell = 0; cell < windows.size(); cell++)
            windows[cell] += round[cell + later];
    std::vector<float> energies(cells.symbol);
    for (size_t first = 0; first < windows.size(); first += cells.symbol)
        for (size_t timing = 0; timing < cells.symbol; timing++) {
            common[timing] += windows[first + timing];
            energies[timing] += std::norm(windows[first + timing]);
        }
    const float symbols = folded.size() / cells.symbol;
    float best = 0, scatter = 0;
    for (size_t timing = 0; timing < cells.symbol; timing++) {
        best = std::max(best, std::norm(common[timing]));
        scatter += symbols * energies[timing] - std::norm(common[timing]);
    }
    // Taking out the mean took out the prefixes' own share too.
    const float noise =
        scatter / (symbols - 1) * (cells.symbol - cells.prefix) / cells.symbol / cells.symbol;
    return best > 0 ? best / std::max(noise, 1e-9f * best) : 0;
}

} // namespace

prefix_scores screen_prefixes(series samples, double rate, size_t multiple)
{
    require(multiple >= 1 && multiple <= 64, "the spacing is 1 to 64 times 15 kHz");
    const double lag = std::round(rate / (15e3 * multiple));
    if (!(lag >= 1 && lag < samples.size))
        return {0, 0};
    const auto folded = fold(samples, lag, rate / 1e3, base_cells * multiple);
    return {best_score(folded, normal), best_score(folded, extended)};
}

} // namespace gr::rfsei
