// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/crests.h>
#include <gnuradio/rfsei/lanes.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

constexpr double crest_margin = 2.5; // over a carrier's usual peaks
// Quartile ranges: a carrier narrower than a cell swings as widely as an exponential does.
constexpr double spreads = 18;
constexpr double skirt = 1. / 30; // of its level, just outside its edges
// A carrier that peaks this far beyond what noise would is pulses, whose sidelobes start this high
// and fall by 20 dB a decade.
constexpr double pulsed = 3, pulse_skirt = 0.2;

span columns_of(const plane& cells, span bins, int margin)
{
    const int each = cells.column_bins();
    const span wide = widened(bins, margin, {0, int(cells.columns) * each});
    return {wide[0] / each, (wide[1] + each - 1) / each};
}

RFSEI_VECTORISED float highest(const plane& cells, span columns)
{
    floats most = {};
    float rest = 0;
    for (size_t index = 0; index < cells.rows; index++) {
        const float *next = cells.row(index) + columns[0], *end = next + width(columns);
        for (; next + lanes <= end; next += lanes) {
            const floats powers = *reinterpret_cast<const unaligned_floats*>(next);
            most = powers > most ? powers : most;
        }
        for (; next < end; next++)
            rest = std::max(rest, *next);
    }
    for (size_t lane = 0; lane < lanes; lane++)
        rest = std::max(rest, most[lane]);
    return std::min(rest, loudest_power);
}

// Returns the lower and upper quartiles of the peaks in each `row_frames`.
std::pair<double, double> usual_peaks(const plane& cells, span columns, size_t row_frames)
{
    const size_t rows = std::clamp<size_t>(row_frames / cells.row_frames, 1, cells.rows);
    const levels peaks = tabulate(
        cells.rows / rows, [&](size_t i) { return highest(cells.part(i * rows, rows), columns); });
    return {ranked(peaks, peaks.size() / 4), ranked(peaks, peaks.size() * 3 / 4)};
}

} // namespace

void allow_for_crests(const epoch& cells,
                      span bins,
                      size_t row_frames,
                      const rarity& false_alarm,
                      plane_levels& expected)
{
    static const rarity often(0.1);
    bool is_pulsed = false;
    levels* level = expected.data();
    for (const plane& from : {cells.brief, cells.square, cells.narrow}) {
        const auto raise = [&](int column, double least) {
            (*level)[column] = std::max((*level)[column], least);
        };
        const span own = columns_of(from, bins, 0);
        const auto [low, high] = usual_peaks(from, own, row_frames);
        const double reached = std::max(crest_margin * high, high + spreads * (high - low));
        const double crest = std::min<double>(reached, loudest_power) /
                             false_alarm.limit(from.row_frames, from.column_bins());
        if (from.row_frames == 1) // only single frames show pulses for what they are
            is_pulsed = high > pulsed * peak(*level, own) * often.limit(1, cell_area);
        for (int column = 0; is_pulsed && column < int(from.columns); column++) {
            const double half_widths = std::abs(2. * column + 1 - own[0] - own[1]) / width(own);
            raise(column, crest * pulse_skirt / std::max(half_widths * half_widths, 1.0));
        }
        const span near = columns_of(from, bins, 1 + width(bins) / 64);
        const span far = columns_of(from, bins, 3 + width(bins) / 8);
        for (int column = far[0]; column < far[1]; column++)
            raise(column, near[0] <= column && column < near[1] ? crest : crest * skirt);
        level++;
    }
}

} // namespace gr::rfsei::detector
