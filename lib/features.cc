// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/activity.h>
#include <gnuradio/rfsei/features.h>

#include <algorithm>
#include <cstring>

namespace gr::rfsei::features
{
namespace
{

constexpr size_t longest_window = 4096;
constexpr double longest_span_s = 16e-3, longest_duration_s = 10e-3;
constexpr double shortest_folded_s = 0.5e-3; // anything less has no lines

} // namespace

void extract(series whole, double rate, double bandwidth_hz, float* out)
{
    require(rate > 0 && std::isfinite(rate), "the sample rate must be positive");
    static constexpr sample silence;
    if (!whole.size)
        whole = {&silence, 1};
    const double fill = bandwidth_hz / rate > 1e-3 ? std::min(bandwidth_hz / rate, 1.0) : 1e-3;
    const activity active = find_activity(whole);
    const series samples = whole.first(active.stop).from(active.start);
    const series span = samples.first(whole_samples(longest_span_s * rate));
    const series window = span.first(longest_window);

    all values{};
    describe_window(window, rate, fill, values.window);
    quantiles(active.levels, points, values.levels.data());
    take_decades(values.levels, 1);
    if (span.size > std::min<double>(longest_window, rate * shortest_folded_s))
        describe_subframes(span, rate, values.subframe);
    // What follows a burst can show that it is a cell's.
    describe_timeline(whole.from(active.start), rate, values.tracks);
    values.bandwidth = std::log10(fill * rate / 1e6);
    values.fill = fill;
    values.duration = std::log10(std::min(span.size / rate, longest_duration_s) / 1e-3);
    values.window_length = std::log10(double(window.size) / longest_window);
    values.frame = compare_next_frame(samples, window.size, rate);
    describe_start(whole, active.start, rate, values.start);

    std::memcpy(out, &values, sizeof(values));
    for (size_t i = 0; i < size; i++)
        out[i] = std::isfinite(out[i]) ? out[i] : 0;
}

} // namespace gr::rfsei::features
