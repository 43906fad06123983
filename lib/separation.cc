// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/separation.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr double prominence = 6; // how far a neighbour must rise out of a stronger signal's skirt
constexpr double standing = 3;
constexpr double shelf_share = 0.05; // of a signal's power, which its skirt cannot hold when flat
// Sidelobes lie within so many widths of their signal and are so wide beside it, or are 45 dB down.
constexpr double lobe_reach = 1.5, lobe_width = 1. / 8, lobe_depth = 3e4;

double sum(const double* levels, span part)
{
    return std::accumulate(levels + part[0], levels + part[1], 0.0);
}

double peak(const double* levels, span part)
{
    return *std::max_element(levels + part[0], levels + part[1]);
}

double median(const double* levels, span part)
{
    std::vector<double> sorted(levels + part[0], levels + part[1]);
    std::nth_element(sorted.begin(), sorted.begin() + sorted.size() / 2, sorted.end());
    return sorted[sorted.size() / 2];
}

// Returns the runs that rise far above the higher of the lowest levels to their left and right.
std::vector<span> bumps(const double* levels, span skirt)
{
    std::vector<double> lefts(levels + skirt[0], levels + skirt[1]), rights = lefts;
    const auto lower = [](double a, double b) { return std::min(a, b); };
    std::partial_sum(lefts.begin(), lefts.end(), lefts.begin(), lower);
    std::partial_sum(rights.rbegin(), rights.rend(), rights.rbegin(), lower);
    return cluster_where(skirt, 1, 0, [&](int i) {
        return levels[i] > prominence * std::max(lefts[i - skirt[0]], rights[i - skirt[0]]);
    });
}

bool is_lobe(span part, span main)
{
    const int distance = std::max(part[0] - main[1], main[0] - part[1]);
    return distance < lobe_reach * width(main) && width(part) > lobe_width * width(main);
}

bool stands_out_within(const double* levels, span all, span part)
{
    const int reach = std::max(width(part) / 2, 6);
    const span flanks[] = {{std::max(part[0] - reach, all[0]), part[0]},
                           {part[1], std::min(part[1] + reach, all[1])}};
    return std::all_of(flanks, flanks + 2, [&](span flank) {
        return !width(flank) ||
               sum(levels, part) / width(part) > standing * sum(levels, flank) / width(flank);
    });
}

// Cuts the skirts off the strongest signals in a cluster, and keeps what stands out of them.
std::vector<span> split(const double* levels, span all)
{
    const double highest = peak(levels, all);
    const auto cores = cluster_where(all, 1, 0, [&](int i) { return levels[i] > highest / depth; });
    if (cores.empty())
        return {};
    const span main = *std::max_element(cores.begin(), cores.end(), [&](span a, span b) {
        return sum(levels, a) < sum(levels, b);
    });
    auto parts = cores;
    for (size_t i = 0; i <= cores.size(); i++) {
        const span skirt = {i ? cores[i - 1][1] : all[0], i < cores.size() ? cores[i][0] : all[1]};
        if (width(skirt) < 3)
            continue;
        if (median(levels, skirt) * width(skirt) > shelf_share * sum(levels, main)) {
            for (const span part : split(levels, skirt))
                parts.push_back(part);
            continue;
        }
        for (const span bump : bumps(levels, skirt))
            for (const span part : split(levels, bump))
                if (stands_out_within(levels, all, part) ||
                    (peak(levels, part) > highest / lobe_depth && !is_lobe(part, main)))
                    parts.push_back(part);
    }
    return parts;
}

// Close parts are one faded signal, unless their levels are too far apart.
bool belong_together(span left, span right, const double* levels, double faintest)
{
    const auto [narrower, wider] = std::minmax({width(left), width(right)});
    const auto [weaker, stronger] = std::minmax({peak(levels, left), peak(levels, right)});
    // Noise makes small gaps in a weak signal. Between strong ones, the same gap is a guard band.
    const bool is_weak = weaker < depth * faintest;
    const double widest_gap =
        std::max(2. * is_weak, std::min(gap_share * wider, narrower / (is_weak ? 2. : 5.)));
    return right[0] - left[1] <= widest_gap && stronger < depth * weaker;
}

} // namespace

bool stands_out(const double* levels, int count, span part)
{
    require(0 <= part[0] && part[0] < part[1] && part[1] <= count, "the part lies outside");
    return stands_out_within(levels, {0, count}, part);
}

std::vector<span> separate(const double* excess, const char* anchors, int count)
{
    std::vector<double> levels(count);
    double faintest = INFINITY;
    for (int i = 0; i < count; i++)
        if (anchors[i] && excess[i] > 0)
            faintest = std::min(faintest, levels[i] = excess[i]);
    std::vector<span> parts, joined;
    for (const span anchored : cluster(anchors, count, 1, 0))
        for (const span part : split(levels.data(), anchored))
            parts.push_back(part);
    std::sort(parts.begin(), parts.end());
    for (span part : parts) {
        for (; !joined.empty() && belong_together(joined.back(), part, levels.data(), faintest);
             joined.pop_back())
            part[0] = joined.back()[0];
        joined.push_back(part);
    }
    return joined;
}

} // namespace gr::rfsei
