// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/envelope.h>
#include <gnuradio/rfsei/lanes.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace gr::rfsei
{
namespace
{

// Writes the energy in each step.
RFSEI_FUSED void add_steps(const sample* samples, size_t steps, size_t step, float* __restrict out)
{
    constexpr size_t batch = 256;
    std::vector<float> powers(std::min(batch, steps) * step);
    for (size_t first = 0; first < steps; first += batch) {
        const size_t count = std::min(batch, steps - first);
        const float* parts = reinterpret_cast<const float*>(samples + first * step);
        for (size_t n = 0; n < count * step; n++)
            powers[n] = parts[2 * n] * parts[2 * n] + parts[2 * n + 1] * parts[2 * n + 1];
        for (size_t i = 0; i < count; i++)
            out[first + i] = std::accumulate(&powers[i * step], &powers[i * step] + step, 0.f);
    }
}

RFSEI_FUSED void add_fours(const float* values, size_t count, float* __restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (values[i] + values[i + 1]) + (values[i + 2] + values[i + 3]);
}

// Returns the count and mean of the values whose envelope exceeds the limit. It reads whole
// vectors.
RFSEI_FUSED std::pair<size_t, double>
mean_where(const float* values, const std::vector<float>& envelope, float limit)
{
    per_lane<double> sums{};
    per_lane<int> counts{};
    for (size_t first = 0; first < envelope.size(); first += lanes)
        for (size_t lane = 0; lane < lanes; lane++) {
            const bool is_on = envelope[first + lane] > limit;
            const float value = values[first + lane];
            sums[lane] += is_on ? value : 0.f;
            counts[lane] += is_on;
        }
    const size_t count = std::accumulate(counts.begin(), counts.end(), size_t(0));
    return {count, std::accumulate(sums.begin(), sums.end(), 0.0) / std::max<size_t>(count, 1)};
}

} // namespace

time_on find_time_on(const sample* samples, size_t count, size_t step, double limit, double depth)
{
    require(step >= 1, "a step needs samples");
    const size_t steps = count / step, rounded = (steps + lanes - 1) / lanes * lanes;
    std::vector<float> padded(rounded + 3), envelope(rounded);
    add_steps(samples, steps, step, &padded[2]);
    add_fours(padded.data(), steps, envelope.data());

    float least = 4 * step * limit;
    // Beside a strong signal, a stray peak of noise is not its edge.
    least = std::max<float>(least, mean_where(envelope.data(), envelope, least).second / depth);
    const auto [on, energy] = mean_where(&padded[2], envelope, least);
    if (!on)
        return {};
    const auto is_on = [&](float level) { return level > least; };
    const size_t first = std::find_if(envelope.begin(), envelope.end(), is_on) - envelope.begin();
    const size_t end = envelope.rend() - std::find_if(envelope.rbegin(), envelope.rend(), is_on);
    return {first, end - 1, on, energy / step};
}

} // namespace gr::rfsei
