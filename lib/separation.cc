// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/separation.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

constexpr double prominence = 6; // how far a neighbour must rise out of a stronger signal's skirt
constexpr double standing = 3;
constexpr double shelf_share = 0.05; // of a signal's power, which its skirt cannot hold when flat
// Sidelobes lie within so many widths of their signal and are so wide beside it, or are 45 dB down.
constexpr double lobe_reach = 1.5, lobe_width = 1. / 8, lobe_depth = 3e4;

double median(const levels& power, span part)
{
    return ranked({power.begin() + part[0], power.begin() + part[1]}, width(part) / 2);
}

// Returns the runs that rise far above the higher of the lowest levels to their left and right.
std::vector<span> bumps(const levels& power, span skirt)
{
    levels lefts(power.begin() + skirt[0], power.begin() + skirt[1]), rights = lefts;
    const auto lower = [](double a, double b) { return std::min(a, b); };
    std::partial_sum(lefts.begin(), lefts.end(), lefts.begin(), lower);
    std::partial_sum(rights.rbegin(), rights.rend(), rights.rbegin(), lower);
    return cluster_where(skirt, 1, 0, [&](int i) {
        return power[i] > prominence * std::max(lefts[i - skirt[0]], rights[i - skirt[0]]);
    });
}

bool is_lobe(span part, span main)
{
    const int distance = std::max(part[0] - main[1], main[0] - part[1]);
    return distance < lobe_reach * width(main) && width(part) > lobe_width * width(main);
}

bool stands_out_within(const levels& power, span all, span part)
{
    const int reach = std::max(width(part) / 2, 6);
    const span flanks[] = {{std::max(part[0] - reach, all[0]), part[0]},
                           {part[1], std::min(part[1] + reach, all[1])}};
    return std::all_of(flanks, flanks + 2, [&](span flank) {
        return !width(flank) || average(power, part) > standing * average(power, flank);
    });
}

// Cuts the skirts off the strongest signals in a cluster, and keeps what stands out of them.
std::vector<span> split(const levels& power, span all)
{
    const double highest = peak(power, all);
    const auto cores = cluster_where(all, 1, 0, [&](int i) { return power[i] > highest / depth; });
    if (cores.empty())
        return {};
    const span main = *std::max_element(
        cores.begin(), cores.end(), [&](span a, span b) { return sum(power, a) < sum(power, b); });
    auto parts = cores;
    for (size_t i = 0; i <= cores.size(); i++) {
        const span skirt = {i ? cores[i - 1][1] : all[0], i < cores.size() ? cores[i][0] : all[1]};
        if (width(skirt) < 3)
            continue;
        if (median(power, skirt) * width(skirt) > shelf_share * sum(power, main)) {
            for (const span part : split(power, skirt))
                parts.push_back(part);
            continue;
        }
        for (const span bump : bumps(power, skirt))
            for (const span part : split(power, bump))
                if (stands_out_within(power, all, part) ||
                    (peak(power, part) > highest / lobe_depth && !is_lobe(part, main)))
                    parts.push_back(part);
    }
    return parts;
}

// Close parts are one faded signal, unless their levels are too far apart.
bool belong_together(span left, span right, const levels& power, double faintest)
{
    const auto [narrower, wider] = std::minmax({width(left), width(right)});
    const auto [weaker, stronger] = std::minmax({peak(power, left), peak(power, right)});
    // Noise makes small gaps in a weak signal. Between strong ones, the same gap is a guard band.
    const bool is_weak = weaker < depth * faintest;
    const double widest_gap =
        std::max(2. * is_weak, std::min(gap_share * wider, narrower / (is_weak ? 2. : 5.)));
    return right[0] - left[1] <= widest_gap && stronger < depth * weaker;
}

} // namespace

bool stands_out(const levels& power, span part)
{
    return stands_out_within(power, whole(power), part);
}

std::vector<span> separate(const levels& excess, const std::vector<char>& anchors)
{
    const int count = excess.size();
    levels power(count);
    double faintest = INFINITY;
    for (int i = 0; i < count; i++)
        if (anchors[i] && excess[i] > 0)
            faintest = std::min(faintest, power[i] = excess[i]);
    std::vector<span> parts, joined;
    for (const span anchored : cluster(anchors.data(), count, 1, 0))
        for (const span part : split(power, anchored))
            parts.push_back(part);
    std::sort(parts.begin(), parts.end());
    for (span part : parts) {
        for (; !joined.empty() && belong_together(joined.back(), part, power, faintest);
             joined.pop_back())
            part[0] = joined.back()[0];
        joined.push_back(part);
    }
    return joined;
}

} // namespace gr::rfsei::detector
