// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/clipping.h>
#include <gnuradio/rfsei/lanes.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace gr::rfsei
{
namespace
{

constexpr size_t most_runs = 512; // of eight samples, since each run costs a read from memory
constexpr size_t least_count = 8;
constexpr double least_share = 0.002;

RFSEI_VECTORISED std::pair<float, float> rails(const std::vector<float>& parts)
{
    per_lane<float> lows{}, highs{};
    for (size_t first = 0; first < parts.size(); first += lanes)
        for (size_t lane = 0; lane < lanes; lane++) {
            lows[lane] = std::min(lows[lane], parts[first + lane]);
            highs[lane] = std::max(highs[lane], parts[first + lane]);
        }
    return {*std::min_element(lows.begin(), lows.end()),
            *std::max_element(highs.begin(), highs.end())};
}

// Returns how many values are near the peak, and how many of those are on a rail.
RFSEI_VECTORISED std::pair<size_t, size_t> count_peaks(const std::vector<float>& parts)
{
    const auto [low, high] = rails(parts);
    const float least = 0.9f * std::max(high, -low);
    int near = 0, on = 0;
    for (const float part : parts) {
        const bool is_near = std::abs(part) >= least;
        near += is_near;
        on += is_near & ((part == low) | (part == high));
    }
    return {near, on};
}

} // namespace

double clipped_share(const sample* samples, size_t count)
{
    const size_t spacing = lanes * (1 + count / (lanes * most_runs));
    const size_t runs = count < lanes ? 0 : (count - lanes) / spacing + 1;
    std::vector<float> parts(2 * lanes * runs);
    for (size_t run = 0; run < runs; run++)
        std::memcpy(&parts[2 * lanes * run], samples + run * spacing, lanes * sizeof(sample));
    const auto [near, on] = count_peaks(parts);
    const bool is_piled = near < 3 * on && on < near;
    return is_piled && on >= std::max<double>(least_count, least_share * parts.size())
               ? double(on) / parts.size()
               : 0;
}

} // namespace gr::rfsei
