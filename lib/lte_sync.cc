// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/interference.h>
#include <gnuradio/rfsei/lte_sync.h>

namespace gr::rfsei
{
namespace
{

constexpr size_t layouts = sss_matcher::layouts;

// Writes the correlations with a group's two sequences.
RFSEI_FUSED void
correlate(const std::vector<values>& matched, const float* sequences, values (&sums)[2])
{
    values first = {}, second = {};
    for (size_t n = 0; n < matched.size(); n++) {
        first = first + matched[n] * sequences[n];
        second = second + matched[n] * sequences[matched.size() + n];
    }
    sums[0] = first, sums[1] = second;
}

sample in_lane(const values& all, size_t lane)
{
    return {all.real[lane], all.imag[lane]};
}

} // namespace

sss_matcher::sss_matcher(delay_filter filter, std::vector<sample> pss, std::vector<float> sequences)
    : d_filter(std::move(filter)), d_pss(std::move(pss)), d_sequences(std::move(sequences))
{
    require(!d_pss.empty() && d_sequences.size() % (2 * d_pss.size()) == 0,
            "each group must have two sequences as long as the PSS");
}

sss_matcher::match sss_matcher::identify(matrix grid) const
{
    const size_t length = d_pss.size(), rows = 1 + layouts, periods = grid.rows() / rows;
    require(grid.columns() == length, "the grid must be as wide as the PSS");
    std::vector<size_t> pss_rows;
    for (size_t period = 0; period < periods; period++)
        pss_rows.push_back(period * rows);
    turn_down_pulses(grid, 0.5, pss_rows);
    const matrix observed(periods, length, [&](size_t period, size_t n) {
        return grid[pss_rows[period]][n] * std::conj(d_pss[n]);
    });
    const matrix channel = d_filter.smooth(observed).values;
    require(channel.columns() == length, "the filter must give every subcarrier");

    // The SSS alternates, so the lanes are each layout's even periods, and then its odd ones.
    // Summing before normalising keeps a repeating signal's score honest.
    std::vector<values> matched(length);
    for (size_t period = 0; period < periods; period++)
        for (size_t layout = 0; layout < layouts; layout++)
            for (size_t n = 0, lane = period % 2 * layouts + layout; n < length; n++) {
                const sample term =
                    grid[period * rows + 1 + layout][n] * std::conj(channel[period][n]);
                matched[n].real[lane] += term.real();
                matched[n].imag[lane] += term.imag();
            }
    floats energies = {};
    for (const values& each : matched)
        energies += power(each).value;

    match best{0, 0, 0, 0, 0, d_filter.strongest_path(observed)};
    for (size_t group = 0; 2 * length * group < d_sequences.size(); group++) {
        values sums[2];
        correlate(matched, &d_sequences[2 * length * group], sums);
        for (size_t half = 0; half < 2; half++)
            for (size_t even = 0, odd = layouts; even < layouts; even++, odd++) {
                const sample sum = in_lane(sums[half], even) + in_lane(sums[1 - half], odd);
                const float energy = energies[even] + energies[odd] + 1e-30f;
                if (std::norm(sum) > best.score * energy) {
                    const float turns = -std::arg(sum) / (2 * M_PI);
                    best = {even, half, group, std::norm(sum) / energy, turns, best.path};
                }
            }
    }
    return best;
}

} // namespace gr::rfsei
