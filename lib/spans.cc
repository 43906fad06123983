// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/spans.h>

#include <cstring>

namespace gr::rfsei::detector
{
namespace
{

int find_from(const char* anchors, int first, int count, bool value)
{
    const void* found = std::memchr(anchors + first, value, count - first);
    return found ? static_cast<const char*>(found) - anchors : count;
}

template <typename Join> levels running(const levels& values, int width, Join join)
{
    levels padded(width / 2, values.front());
    padded.insert(padded.end(), values.begin(), values.end());
    padded.insert(padded.end(), width / 2, values.back());
    levels joined(padded.begin(), padded.begin() + values.size());
    for (int shift = 1; shift < width; shift++)
        std::transform(joined.begin(), joined.end(), padded.begin() + shift, joined.begin(), join);
    return joined;
}

} // namespace

levels running_mean(const levels& values, int width)
{
    levels means = running(values, width, std::plus());
    for (double& mean : means)
        mean /= width;
    return means;
}

levels running_min(const levels& values, int width)
{
    return running(values, width, [](double a, double b) { return std::min(a, b); });
}

levels running_max(const levels& values, int width)
{
    return running(values, width, [](double a, double b) { return std::max(a, b); });
}

std::vector<span> cluster(const char* anchors, int count, int least_gap, double gap_share)
{
    std::vector<span> clusters;
    for (int end = 0, first;
         end < count && (first = find_from(anchors, end, count, true)) < count;) {
        end = find_from(anchors, first, count, false);
        for (; !clusters.empty(); clusters.pop_back()) {
            const auto [left, right] = clusters.back();
            const auto [narrower, wider] = std::minmax({right - left, end - first});
            if (first - right >
                std::max<double>(least_gap, std::min(gap_share * wider, 4 * gap_share * narrower)))
                break;
            first = left;
        }
        clusters.push_back({first, end});
    }
    return clusters;
}

} // namespace gr::rfsei::detector
