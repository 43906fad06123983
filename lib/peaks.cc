// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/peaks.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

// Few scores are high, so whole blocks are passed over at once.
RFSEI_VECTORISED std::vector<size_t> above(const float* scores, size_t count, float threshold)
{
    constexpr size_t block = 64;
    std::vector<size_t> high;
    for (size_t first = 0; first < count; first += block) {
        const size_t stop = std::min(first + block, count);
        int found = 0;
        for (size_t index = first; index < stop; index++)
            found += scores[index] > threshold;
        for (size_t index = first; found && index < stop; index++)
            if (scores[index] > threshold)
                high.push_back(index);
    }
    return high;
}

} // namespace

std::vector<size_t>
peaks(const float* scores, size_t rows, size_t lags, float threshold, size_t spacing, size_t limit)
{
    std::vector<size_t> high = above(scores, rows * lags, threshold), found;
    std::stable_sort(
        high.begin(), high.end(), [&](size_t a, size_t b) { return scores[a] > scores[b]; });
    std::vector<char> taken(high.empty() ? 0 : rows * lags);
    for (const size_t index : high) {
        if (taken[index] || found.size() == limit)
            continue;
        const size_t lag = index % lags;
        const size_t before = std::min(lag, spacing), after = std::min(lags - 1 - lag, spacing);
        std::fill_n(&taken[index - before], before + 1 + after, true);
        found.push_back(index);
    }
    return found;
}

std::vector<size_t> best_lags(const correlator& waveforms,
                              const sample* samples,
                              size_t count,
                              float threshold,
                              size_t spacing,
                              size_t limit)
{
    const size_t lags = waveforms.lags(count, 0);
    std::vector<float> scores(waveforms.count() * lags);
    std::vector<int32_t> winners(scores.size());
    waveforms.search(samples, count, {0.0}, 0, scores.data(), winners.data());
    auto found = peaks(scores.data(), waveforms.count(), lags, threshold, spacing, limit);
    for (size_t& index : found)
        index %= lags;
    return found;
}

} // namespace gr::rfsei
