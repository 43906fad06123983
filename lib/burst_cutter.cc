// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/burst_cutter.h>
#include <gnuradio/rfsei/separation.h>

namespace gr::rfsei::detector
{
namespace
{

constexpr int side = square_side;
constexpr int glimpse_rows = 2;
// Parts that hold less of a box's energy are only the peaks of one weak signal.
constexpr double accounted_share = 0.85;

// A burst's spectrum is a few snapshots, which have deep gaps of their own: the fewer, the wider.
std::vector<span> merge_close(const std::vector<span>& parts, int count, int rows)
{
    std::vector<char> occupied(count);
    for (const span part : parts)
        std::fill_n(&occupied[part[0]], width(part), true);
    return cluster(occupied.data(), count, 1, rows <= glimpse_rows ? 1.0 : gap_share);
}

// Cuts off the sidelobes that merging has brought in, unless they hold much of the energy.
span trimmed(span part, const levels& power)
{
    const double least = peak(power, part) / depth;
    span core = part;
    while (width(core) > 1 && power[core[0]] < least)
        core[0]++;
    while (width(core) > 1 && power[core[1] - 1] < least)
        core[1]--;
    return sum(power, core) >= accounted_share * sum(power, part) ? core : part;
}

// Says which cells are above the background, alone or with their neighbours.
std::vector<char> raised(const levels& ratios, double frames, double bins)
{
    static const rarity edge(edge_chance);
    const double alone = std::max(edge.limit(frames, bins), burst_margin);
    const double together = std::max(edge.limit(5 * frames, bins), burst_margin - 0.2);
    const auto capped = [&](size_t i) { return std::min<double>(ratios[i], pooling_cap); };
    const levels around = running_mean(tabulate(ratios.size(), capped), 5);
    std::vector<char> on(ratios.size());
    for (size_t i = 0; i < on.size(); i++)
        on[i] = ratios[i] > alone || (around[i] > together && ratios[i] > 1.2);
    return on;
}

// Returns the bursts' columns, given the mean of each over some rows.
std::vector<span>
cut_band(const levels& means, const float* scales, int rows, const rarity& false_alarm)
{
    const int columns = means.size(), frames = side * rows;
    const double lowest_level = 1. / *std::max_element(scales, scales + columns);
    const levels ratios = tabulate(columns, [&](int i) { return means[i] * scales[i]; });
    const levels excess = tabulate(
        columns, [&](int i) { return std::max(means[i] - 1. / scales[i], -lowest_level); });

    std::vector<span> parts;
    for (const span part : separate(excess, raised(ratios, frames, side)))
        if (average(ratios, part) > false_alarm.limit(frames, side * width(part)))
            parts.push_back(part);
    parts = merge_close(parts, columns, rows);
    double held = 0;
    for (const span part : parts)
        held += sum(excess, part);
    if (parts.empty() || held < accounted_share * sum(excess, whole(excess)))
        parts = {whole(excess)};
    const levels positive = tabulate(columns, [&](int i) { return std::max(excess[i], 0.0); });
    for (span& part : parts)
        part = trimmed(part, positive);
    return parts;
}

// Returns the bursts' rows, given the sum of each over some columns.
std::vector<span> cut_time(levels course, int columns)
{
    for (double& level : course)
        level /= columns;
    const auto on = raised(course, side, side * columns);
    const double least = (peak(course, whole(course)) - 1) / depth / depth;
    const auto spans = cluster_where(
        whole(course), 2, gap_share, [&](int row) { return on[row] && course[row] - 1 > least; });
    return spans.empty() ? std::vector{whole(course)} : spans;
}

} // namespace

std::vector<box> cut_bursts(const plane& square,
                            const std::vector<float>& scales,
                            const box& bounds,
                            const rarity& false_alarm)
{
    const auto [top, bottom, left, right] = bounds;
    std::vector<box> bursts;
    for (const span band :
         cut_band(column_means(square, bounds), &scales[left], bottom - top, false_alarm)) {
        const box part = {top, bottom, left + band[0], left + band[1]};
        for (const span rows : cut_time(row_sums(square, scales.data(), part), width(band)))
            bursts.push_back({top + rows[0], top + rows[1], part[2], part[3]});
    }
    return bursts;
}

} // namespace gr::rfsei::detector
