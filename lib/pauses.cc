// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/burst_cutter.h>
#include <gnuradio/rfsei/pauses.h>
#include <gnuradio/rfsei/separation.h>

namespace gr::rfsei::detector
{
namespace
{

constexpr int side = square_side;
constexpr double raised = 1.3; // over the floor
// A burst is this far over the limit for a pause, or else a weak carrier's dips would be pauses.
constexpr double clearly_on = 1.5;
constexpr int fewest_bursts = 3;

// Returns the rows between a band's bursts, as the burst cutter will part them.
std::vector<span> find_pauses(const levels& course, double limit, int least_rows)
{
    const auto bursts = cluster_where(
        whole(course), least_rows - 1, gap_share, [&](int row) { return course[row] > limit; });
    const auto is_clear = [&](span burst) { return average(course, burst) > clearly_on * limit; };
    if (std::count_if(bursts.begin(), bursts.end(), is_clear) < fewest_bursts)
        return {};
    std::vector<span> pauses;
    for (size_t next = 1; next < bursts.size(); next++)
        pauses.push_back({bursts[next - 1][1], bursts[next][0]});
    return pauses;
}

} // namespace

void allow_for_pauses(const plane& square, const levels& floor, int pause_frames, levels& quiet)
{
    static const rarity edge(edge_chance);
    // What a level per bin sums to in each of the plane's cells.
    const auto cells = [&](const levels& bins) {
        return tabulate(square.columns,
                        [&](int i) { return side * sum(bins, {side * i, side * (i + 1)}); });
    };
    const levels noise = cells(floor), steady = cells(quiet);
    const std::vector<float> ones(square.columns, 1);
    const auto is_raised = [&](int column) { return steady[column] > raised * noise[column]; };
    for (const span band : cluster_where(whole(noise), 1, gap_share, is_raised)) {
        const double limit =
            std::max(edge.limit(side, side * width(band)), burst_margin) * sum(noise, band);
        const levels course =
            row_sums(square, ones.data(), {0, int(square.rows), band[0], band[1]});
        levels left(width(band));
        int rows = 0;
        for (const span pause : find_pauses(course, limit, pause_frames / side)) {
            const levels means = column_means(square, {pause[0], pause[1], band[0], band[1]});
            for (size_t i = 0; i < left.size(); i++)
                left[i] += means[i] * width(pause);
            rows += width(pause);
        }
        if (!rows)
            continue;
        const double most = rows * std::max(edge.limit(side * rows, side), raised);
        for (int bin = side * band[0]; bin < side * band[1]; bin++)
            if (left[bin / side - band[0]] < most * noise[bin / side])
                quiet[bin] = std::min(quiet[bin], floor[bin]);
    }
}

} // namespace gr::rfsei::detector
