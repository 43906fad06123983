// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/activity.h>
#include <gnuradio/rfsei/energy.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

constexpr size_t most_levels = 256;
constexpr size_t fewest_samples = 40, most_samples = 256; // read for each level
constexpr size_t spare_samples = 3;                       // after the last level's
constexpr float on_rise = 0.33f;  // of the way from the floor to the highest level
constexpr float always_on = 0.6f; // of the highest level, or a steady signal is cut at its ripple
constexpr size_t edge_samples = 1024;

// The running sum of the power's excess is lowest where the signal starts.
size_t rising_edge(series samples, float threshold)
{
    size_t edge = 0;
    float sum = 0, lowest = INFINITY;
    for (size_t n = 0; n < samples.size; n += 1 + samples.size / edge_samples)
        if ((sum += std::norm(samples.data[n]) - threshold) < lowest)
            lowest = sum, edge = n;
    return edge;
}

} // namespace

activity find_activity(series samples)
{
    const size_t count = std::min(samples.size / fewest_samples, most_levels);
    if (count < 2)
        return {0, samples.size, {1}};
    const size_t block = (samples.size - spare_samples) / count;
    const size_t run = std::min(block, most_samples);
    std::vector<float> levels(count);
    for (size_t index = 0; index < count; index++) {
        const float level = energy(samples.data + index * block, run) / run;
        levels[index] = std::isfinite(level) ? level : 0;
    }
    float quarters[4];
    quantiles(levels, 4, quarters);
    const float floor = quarters[0], peak = *std::max_element(levels.begin(), levels.end());
    const float threshold = std::min(floor + on_rise * (peak - floor), always_on * peak);
    const auto is_on = [&](float level) { return level >= threshold; };
    const size_t first = std::find_if(levels.begin(), levels.end(), is_on) - levels.begin();
    const size_t stop = levels.rend() - std::find_if(levels.rbegin(), levels.rend(), is_on);
    const size_t before = (first ? first - 1 : 0) * block;
    activity found{before + rising_edge(samples.first((first + 1) * block).from(before), threshold),
                   stop < count ? stop * block : samples.size,
                   {levels.begin() + first, levels.begin() + stop}};
    for (float& level : found.levels)
        level /= peak;
    return found;
}

} // namespace gr::rfsei
