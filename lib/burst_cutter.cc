// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/burst_cutter.h>
#include <gnuradio/rfsei/separation.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr int side = anchor_grid::side;
// Under our window, this many neighbouring bins are worth at least one independent one.
constexpr double bin_correlation = 16. / 11;
constexpr int glimpse_rows = 2;
// Parts that hold less of a box's energy are only the peaks of one weak signal.
constexpr double accounted_share = 0.85;

double sum(const std::vector<double>& values, span part)
{
    return std::accumulate(values.begin() + part[0], values.begin() + part[1], 0.0);
}

// A burst's spectrum is a few snapshots, which have deep gaps of their own: the fewer, the wider.
std::vector<span> merge_close(const std::vector<span>& parts, int count, int rows)
{
    std::vector<char> occupied(count);
    for (const span part : parts)
        std::fill_n(&occupied[part[0]], width(part), true);
    return cluster(occupied.data(), count, 1, rows <= glimpse_rows ? 1.0 : gap_share);
}

// Cuts off the sidelobes that merging has brought in, unless they hold much of the energy.
span trimmed(span part, const std::vector<double>& levels)
{
    const double least = *std::max_element(&levels[part[0]], levels.data() + part[1]) / depth;
    span core = part;
    while (width(core) > 1 && levels[core[0]] < least)
        core[0]++;
    while (width(core) > 1 && levels[core[1] - 1] < least)
        core[1]--;
    return sum(levels, core) >= accounted_share * sum(levels, part) ? core : part;
}

} // namespace

double exceeded(double frames, double bins, double deviations)
{
    const double looks = frames * std::max(bins / bin_correlation, 1.0);
    // Wilson and Hilferty: the cube root of a gamma variable is nearly normal.
    return std::pow(std::max(1 - 1 / (9 * looks) + deviations / (3 * std::sqrt(looks)), 0.1), 3);
}

// Says which cells are above the background, alone or with their neighbours.
std::vector<char>
burst_cutter::raised(const std::vector<double>& ratios, double frames, double bins) const
{
    const double alone = std::max(exceeded(frames, bins, edge_deviations), margin);
    const double together = std::max(exceeded(5 * frames, bins, edge_deviations), margin - 0.2);
    const int count = ratios.size();
    std::vector<char> on(count);
    for (int i = 0; i < count; i++) {
        double around = 0;
        for (int j = i - 2; j <= i + 2; j++)
            around += std::min(ratios[std::clamp(j, 0, count - 1)], pooling_cap);
        on[i] = ratios[i] > alone || (around / 5 > together && ratios[i] > 1.2);
    }
    return on;
}

std::vector<box> burst_cutter::cut(const box& bounds) const
{
    const auto [top, bottom, left, right] = bounds;
    require(0 <= top && top < bottom && size_t(bottom) <= square.rows && 0 <= left &&
                left < right && size_t(right) <= square.columns,
            "the box lies outside the plane");
    const int rows = bottom - top, columns = right - left, frames = side * rows;
    const float* corner = square.powers + top * square.columns + left;
    const float* scales = square.scales + left;
    const auto power = [&](int row, int column) -> double {
        return std::min(loudest, corner[row * square.columns + column]);
    };

    std::vector<double> ratios(columns), excess(columns), positive(columns);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            ratios[column] += power(row, column) / rows;
    const double lowest_level = 1. / *std::max_element(scales, scales + columns);
    for (int column = 0; column < columns; column++) {
        excess[column] = std::max(ratios[column] - 1. / scales[column], -lowest_level);
        positive[column] = std::max(excess[column], 0.0);
        ratios[column] *= scales[column];
    }

    std::vector<span> parts;
    for (const span part : separate(excess.data(), raised(ratios, frames, side).data(), columns))
        if (sum(ratios, part) / width(part) >
            exceeded(frames, side * width(part), burst_deviations))
            parts.push_back(part);
    parts = merge_close(parts, columns, rows);
    double held = 0;
    for (const span part : parts)
        held += sum(excess, part);
    if (parts.empty() || held < accounted_share * sum(excess, {0, columns}))
        parts = {{0, columns}};

    std::vector<box> bursts;
    for (const span whole : parts) {
        const span part = trimmed(whole, positive);
        std::vector<double> course(rows);
        for (int row = 0; row < rows; row++)
            for (int column = part[0]; column < part[1]; column++)
                course[row] += power(row, column) * scales[column] / width(part);
        const auto on = raised(course, side, side * width(part));
        const double least = (*std::max_element(course.begin(), course.end()) - 1) / depth / depth;
        auto spans = cluster_where(
            {0, rows}, 2, gap_share, [&](int row) { return on[row] && course[row] - 1 > least; });
        if (spans.empty())
            spans = {{0, rows}};
        for (const span during : spans)
            bursts.push_back({top + during[0], top + during[1], left + part[0], left + part[1]});
    }
    return bursts;
}

} // namespace gr::rfsei
