// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace gr::rfsei::detector
{

using span = std::array<int, 2>; // first, and one past the last
using levels = std::vector<double>;

inline int width(span part)
{
    return part[1] - part[0];
}

inline span whole(const levels& values)
{
    return {0, int(values.size())};
}

// Reaches `margin` further on each side, but no further than `within`.
inline span widened(span part, int margin, span within)
{
    return {std::max(part[0] - margin, within[0]), std::min(part[1] + margin, within[1])};
}

inline double sum(const levels& values, span part)
{
    return std::accumulate(values.begin() + part[0], values.begin() + part[1], 0.0);
}

inline double average(const levels& values, span part)
{
    return sum(values, part) / width(part);
}

inline double peak(const levels& values, span part)
{
    return *std::max_element(values.begin() + part[0], values.begin() + part[1]);
}

// Returns the value that would be at `rank` if they were sorted.
inline double ranked(levels values, size_t rank)
{
    std::nth_element(values.begin(), values.begin() + rank, values.end());
    return values[rank];
}

template <typename Value> levels tabulate(size_t count, Value value)
{
    levels values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = value(i);
    return values;
}

// These three are over each value's neighbours, with the ends repeated. The width is odd.
levels running_mean(const levels& values, int width);
levels running_min(const levels& values, int width);
levels running_max(const levels& values, int width);

// Martone and Ranney's grouping: anchors join into clusters, and neighbouring clusters merge for as
// long as a gap is at most `least_gap`, or `gap_share` of the wider one and of four times the
// narrower. That last keeps a wide cluster from gathering up all its small neighbours.
std::vector<span> cluster(const char* anchors, int count, int least_gap, double gap_share);

// As cluster(), for the places within a span that pass a test.
template <typename Test>
std::vector<span> cluster_where(span within, int least_gap, double gap_share, Test test)
{
    std::vector<char> anchors(width(within));
    for (int i = 0; i < width(within); i++)
        anchors[i] = test(within[0] + i);
    auto clusters = cluster(anchors.data(), width(within), least_gap, gap_share);
    for (span& found : clusters)
        found = {found[0] + within[0], found[1] + within[0]};
    return clusters;
}

} // namespace gr::rfsei::detector
