// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/noise_floor.h>
#include <gnuradio/rfsei/rarity.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

// Widths count groups, and levels are in dB.
constexpr int groups = floor_groups;
// A receiver's filter, rolling off toward the band's edge.
constexpr int ramp_step = 4, longest_ramp = 28;
constexpr double ramp_rise = 0.4, stop_band = 45;
constexpr double deepest_roll_off = 20; // what lies further down its slope is leakage and aliases
constexpr int hump_width = 17;          // a swell in the floor is at least this wide,
constexpr double hump_height = 10;      // and at most this high
constexpr double sharp_edge = 0.4;      // a signal gains this share of its height within two groups
constexpr double sharp_fall = 3;

// Returns the length of a roll-off, which is steepest near the band's edge. A signal's skirt is the
// reverse.
template <typename Iterator> int ramp(Iterator level)
{
    const levels rises =
        tabulate(longest_ramp, [&](int i) { return level[i + ramp_step] - level[i]; });
    const double steepest = 2 * peak(rises, {0, ramp_step}) + ramp_rise;
    int length = 0;
    for (; length < longest_ramp && rises[length] > ramp_rise; length++)
        if (rises[length] > steepest)
            return std::max(length - ramp_step, 0);
    return length;
}

// Returns the groups that the receiver's own filter leaves alone.
span passband(const levels& spectrum)
{
    const double least = ranked(spectrum, groups / 2) - stop_band;
    const auto is_passed = [&](double level) { return level > least; };
    int left = std::find_if(spectrum.begin(), spectrum.end(), is_passed) - spectrum.begin();
    int right = std::find_if(spectrum.rbegin(), spectrum.rend(), is_passed) - spectrum.rbegin();
    // A filter is centred, and passes most of the band.
    if (std::abs(left - right) > 2 || std::max(left, right) > longest_ramp)
        left = right = 0;
    return {left + ramp(spectrum.begin() + left), groups - right - ramp(spectrum.rbegin() + right)};
}

bool falls_sharply(const levels& spectrum, int from, int to)
{
    const double fall = spectrum[from] - spectrum[to];
    const int step = std::clamp(to - from, -3, 3);
    double steepest = 0;
    for (int i = std::min(from, to - step); i <= std::max(from, to - step); i++)
        steepest = std::max(steepest, spectrum[i] - spectrum[i + step]);
    return fall > sharp_fall && steepest > fall / 2;
}

// Returns the places that the string rests on.
std::vector<int> lower_hull(const levels& spectrum, span inside)
{
    const auto slope = [&](int a, int b) { return (spectrum[b] - spectrum[a]) / (b - a); };
    std::vector<int> hull;
    for (int place = inside[0]; place < inside[1]; hull.push_back(place++))
        while (hull.size() > 1 && slope(hull.end()[-2], hull.back()) >= slope(hull.back(), place))
            hull.pop_back();
    // A signal that runs into the band's edge holds up that end. The floor goes on level beneath
    // it.
    while (hull.size() > 1 && falls_sharply(spectrum, hull[0], hull[1]))
        hull.erase(hull.begin());
    while (hull.size() > 1 && falls_sharply(spectrum, hull.back(), hull.end()[-2]))
        hull.pop_back();
    return hull;
}

// Returns the line through the levels at `a` and `b`, which goes on level outside them.
double between(const levels& spectrum, int a, int b, double place)
{
    const double share = a < b ? std::clamp((place - a) / (b - a), 0.0, 1.0) : 0;
    return spectrum[a] + (spectrum[b] - spectrum[a]) * share;
}

// Raises the floor into swells that are wide and low, and have no edge.
void follow_humps(const levels& spectrum, levels& floor)
{
    const levels wide = running_max(running_min(spectrum, hump_width), hump_width);
    const levels height =
        tabulate(groups, [&](int i) { return std::max(wide[i] - floor[i], 0.0); });
    const levels highs = running_max(height, 3), lows = running_min(height, 3);
    const levels steps = tabulate(groups, [&](int i) { return highs[i] - lows[i]; });
    for (const span hump : cluster_where({0, groups}, 1, 0, [&](int i) { return height[i] > 0.1; }))
        if (const double top = peak(height, hump);
            top < hump_height && peak(steps, hump) < sharp_edge * top)
            for (int i = hump[0]; i < hump[1]; i++)
                floor[i] += height[i];
}

} // namespace

levels noise_floor(const levels& averages, int bins, double frames)
{
    // A median of three ignores a narrow notch, such as the one that AC coupling leaves.
    const levels spectrum = tabulate(groups, [&](int i) {
        const auto [low, high] =
            std::minmax(averages[std::max(i - 1, 0)], averages[std::min(i + 1, groups - 1)]);
        return 10 * std::log10(std::clamp(averages[i], low, high));
    });
    const span inside = passband(spectrum);
    const auto hull = lower_hull(spectrum, inside);
    const int size = bins / groups;
    // The string rests on the lowest of many averages.
    const double sag = 10 * std::log10(rarity(0.93).limit(frames, size));
    levels floor = tabulate(groups, [&](int i) {
        const auto next = std::upper_bound(hull.begin(), hull.end() - 1, i);
        return between(spectrum, next == hull.begin() ? *next : next[-1], *next, i) - sag;
    });
    follow_humps(spectrum, floor);
    const levels following = running_max(spectrum, 5);
    for (int i = 0; i < groups; i++)
        if (i < inside[0] || i >= inside[1])
            floor[i] = std::clamp(following[i], floor[i] - deepest_roll_off, floor[i]);

    levels per_bin = tabulate(bins, [&](int bin) {
        const double place = (bin + 0.5) / size - 0.5;
        const int below = std::min<int>(place, groups - 2);
        return std::exp(between(floor, below, below + 1, place) * (M_LN10 / 10));
    });
    // The band's two ends leak into each other.
    per_bin[0] = per_bin[1] = per_bin[bins - 2] = per_bin[bins - 1] =
        std::max(per_bin.front(), per_bin.back());
    return per_bin;
}

} // namespace gr::rfsei::detector
