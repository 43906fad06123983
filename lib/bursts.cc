// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/anchors.h>
#include <gnuradio/rfsei/burst_cutter.h>
#include <gnuradio/rfsei/bursts.h>
#include <gnuradio/rfsei/crests.h>
#include <gnuradio/rfsei/separation.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

constexpr int side = square_side;
constexpr float gain_wander = 2.5; // a receiver's gain can lift the whole band this much

enum source { brief, square, narrow };

struct cell_test {
    source from; // the plane that it is pooled from
    size_t frames, bins;
    double margin = burst_margin;
};

// What only the cell of 16 by 64 finds is too weak to report, but not to prove.
constexpr cell_test cell_tests[] = {{brief, 1, 16},
                                    {brief, 1, 128},
                                    {square, 4, 4},
                                    {square, 4, 64},
                                    {square, 16, 16},
                                    {square, 64, 4},
                                    {square, 16, 64, 1.25},
                                    {narrow, 16, 1}};

using plane_scales = std::array<std::vector<float>, 3>;

rarity per_cell(double chance, size_t bins)
{
    double cells = 0;
    for (const cell_test& test : cell_tests)
        cells += double(bins) / (test.frames * test.bins);
    return rarity(std::min(chance / cells, edge_chance));
}

plane_levels expected_levels(const background& over, const known_signals& known)
{
    // The nulls in a strong carrier's leakage move as it drifts.
    const levels around = running_max(over.quiet, known.has_carriers ? 5 : 1);
    levels bins = tabulate(around.size(), [&](size_t bin) {
        return std::max({over.quiet[bin], over.floor[bin], around[bin] / 2});
    });
    for (const auto& [band, level] : known.masked)
        for (int bin = band[0]; bin < band[1]; bin++)
            bins[bin] = std::max(bins[bin], std::min<double>(level, loudest_power));
    const auto cells = [&](int each) {
        return tabulate(bins.size() / each, [&](int i) {
            return average(bins, {i * each, (i + 1) * each}) * cell_area;
        });
    };
    return {cells(cell_area), cells(side), cells(1)};
}

// Returns the bounds of each cluster of anchors in the square plane.
std::vector<box>
find_boxes(const epoch& cells, const plane_scales& scales, const rarity& false_alarm)
{
    anchor_grid grid(cells.brief, scales[brief], gain_wander);
    for (const cell_test& test : cell_tests) {
        const plane from = std::array{cells.brief, cells.square, cells.narrow}[test.from];
        const size_t rows = test.frames / from.row_frames, columns = test.bins / from.column_bins();
        const float cap = rows * columns == 1 ? INFINITY : pooling_cap;
        const double limit = std::max(false_alarm.limit(test.frames, test.bins), test.margin);
        grid.mark(from, scales[test.from], cap, rows, columns, limit);
    }
    return grid.boxes(1, gap_share);
}

// The bounds of two clusters can overlap, and then both are cut into the burst that lies there.
std::vector<box> without_repeats(std::vector<box> parts, const plane& grid)
{
    const auto area = [](const box& part) { return (part[1] - part[0]) * (part[3] - part[2]); };
    std::stable_sort(
        parts.begin(), parts.end(), [&](const box& a, const box& b) { return area(a) > area(b); });
    std::vector<char> taken(parts.empty() ? 0 : grid.rows * grid.columns);
    std::vector<box> kept;
    for (const box& part : parts) {
        const int columns = part[3] - part[2];
        int shared = 0;
        for (int row = part[0]; row < part[1]; row++) {
            const char* first = &taken[row * grid.columns + part[2]];
            shared = std::accumulate(first, first + columns, shared);
        }
        if (2 * shared > area(part))
            continue;
        for (int row = part[0]; row < part[1]; row++)
            std::fill_n(&taken[row * grid.columns + part[2]], columns, true);
        kept.push_back(part);
    }
    return kept;
}

burst measure(const plane& cells, const background& over, const box& part)
{
    const span bins = {side * part[2], side * part[3]};
    const levels means = column_means(cells, part);
    const double power = average(means, whole(means)) / cell_area;
    const double level = std::max(power - average(over.quiet, bins), power / depth);
    return {{side * part[0], side * part[1]}, bins, level, average(over.floor, bins)};
}

} // namespace

std::vector<burst> find_bursts(const epoch& cells,
                               const background& over,
                               const known_signals& known,
                               size_t row_frames,
                               double chance)
{
    require(cells.bins() == over.floor.size(), "the background has other bins");
    const rarity false_alarm = per_cell(chance, cells.bins());
    plane_levels expected = expected_levels(over, known);
    for (const span carrier : known.crested)
        allow_for_crests(cells, carrier, row_frames, false_alarm, expected);
    plane_scales scales;
    for (const source from : {brief, square, narrow})
        for (const double level : expected[from])
            scales[from].push_back(1 / level);

    std::vector<box> parts;
    for (const box& bounds : find_boxes(cells, scales, false_alarm))
        for (const box& part : cut_bursts(cells.square, scales[square], bounds, false_alarm))
            parts.push_back(part);
    std::vector<burst> bursts;
    for (const box& part : without_repeats(parts, cells.square))
        bursts.push_back(measure(cells.square, over, part));
    return bursts;
}

} // namespace gr::rfsei::detector
