// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/features.h>
#include <gnuradio/rfsei/moments.h>

#include <volk/volk.h>

#include <algorithm>
#include <numeric>

namespace gr::rfsei::features
{
namespace
{

constexpr double subframe_s = 1e-3, frame_s = 10e-3;
constexpr size_t subframe_points = 512;
constexpr size_t scattered_samples = 32768; // the most that are folded
constexpr double step_s = 1e-3 / 56;        // half of a 30 kHz symbol with its prefix
constexpr size_t step_samples = 128;        // the most that are read of each
constexpr float silence = 1e-3f;            // of the typical power; ratios fade to 0 below it
constexpr double clock_tolerance = 150e-6;

// Sums over short runs at even steps, which bound what is read of a long excerpt.
struct moments {
    moments(series samples, runs layout, const std::vector<size_t>& lags)
        : points(layout.points), sums(moment_count * points), lagged(lags.size() * points)
    {
        layout.length = std::max(std::min<double>(layout.step, layout.length), 1.0);
        sum_moments(samples.data, samples.size, layout, lags, sums.data(), lagged.data());
    }

    const float* counts() const { return &sums[0]; }
    const float* magnitudes() const { return &sums[points]; }
    const float* powers() const { return &sums[2 * points]; }
    const float* squared_powers() const { return &sums[3 * points]; }
    const sample* products(size_t lag) const { return &lagged[lag * points]; }
    float total(const float* values) const { return std::reduce(values, values + points); }

    size_t points;
    std::vector<float> sums;
    std::vector<sample> lagged;
};

size_t nearest_lag(double samples)
{
    return std::nearbyint(std::min(samples, 1e15));
}

template <typename Folded> void write_lines(Folded folded, float scale, row& out)
{
    std::array<sample, subframe_points> values;
    for (size_t point = 0; point < subframe_points; point++)
        values[point] = folded(point);
    const sample* lines = spectrum(series::of(values), subframe_points);
    for (size_t line = 0; line < points; line++)
        out[line] = std::norm(lines[line]) + (line ? std::norm(lines[subframe_points - line]) : 0);
    take_logs(out.data(), points, scale, 1, 0.5f);
}

} // namespace

void describe_subframes(series samples, double rate, subframe_rows& rows)
{
    const size_t count = whole_samples(samples.size / rate / subframe_s) * subframe_points;
    const auto symbol = [&](double hz) { return std::max<size_t>(nearest_lag(rate / hz), 1); };
    const moments sums(
        samples,
        {rate * subframe_s / subframe_points, count, scattered_samples / count, subframe_points},
        {symbol(15e3), symbol(30e3)});
    const float read = sums.total(sums.counts()), power = sums.total(sums.powers()) / read;
    if (!(power > 0))
        return;
    const float magnitude = sums.total(sums.magnitudes()) / read;
    const float scale = 1 / std::min<float>(read, samples.size), gain = 1 / power;
    write_lines([&](size_t n) { return sums.magnitudes()[n] - sums.counts()[n] * magnitude; },
                scale * gain,
                rows.amplitude);
    write_lines(
        [&](size_t n) { return sums.powers()[n] * gain - sums.counts()[n]; }, scale, rows.power);
    write_lines([&](size_t n) { return sums.products(0)[n] * gain; }, scale, rows.prefix_15k);
    write_lines([&](size_t n) { return sums.products(1)[n] * gain; }, scale, rows.prefix_30k);
}

// Pilots on every second or third subcarrier make a symbol repeat within itself. Where such symbols
// fall among control, data and silence is what tells LTE from NR, an uplink from a downlink, and
// all of them from other OFDM.
void describe_timeline(series samples, double rate, timeline& tracks)
{
    const size_t count = std::min(whole_samples(samples.size / (step_s * rate)) + 3, steps);
    // Between pilots: NR at 30 kHz, LTE's two ports, NR at 15 kHz.
    const moments sums(
        samples,
        {step_s * rate, count, step_samples, count},
        {nearest_lag(rate / 60e3), nearest_lag(rate / 45e3), nearest_lag(rate / 30e3)});
    const float* powers = sums.powers();
    // Idle time counts for little.
    const float typical =
        std::transform_reduce(powers, powers + count, powers, 0.0f) / sums.total(powers);
    if (!(typical > 0))
        return;
    const float floor = silence * typical;
    for (size_t step = 0; step < count; step++) {
        tracks.level[step] = std::sqrt(powers[step] / typical);
        tracks.peakiness[step] =
            std::sqrt(sums.squared_powers()[step] * sums.counts()[step]) / (powers[step] + floor);
    }
    // A repetition seldom lies within one step, so each is joined with the next.
    for (size_t comb = 0; comb < tracks.combs.size(); comb++)
        for (size_t step = 0; step + 2 < count; step++) {
            const sample product = sums.products(comb)[step] + sums.products(comb)[step + 1];
            const float power =
                powers[step + 1] + std::max(powers[step], powers[step + 2]) + 2 * floor;
            tracks.combs[comb][step] = std::min(std::sqrt(std::norm(product / power)), 1.0f);
        }
}

next_frame compare_next_frame(series samples, size_t count, double rate)
{
    const size_t lag = nearest_lag(frame_s * rate);
    const series later = samples.from(lag).first(count), now = samples.first(later.size);
    if (later.size < points)
        return {0, 0};
    const size_t size = transform_size(now.size);
    const sample* bins = spectrum(later, size);
    std::vector<sample> products(bins, bins + size);
    volk_32fc_x2_multiply_conjugate_32fc(
        products.data(), products.data(), spectrum(now, size), size);
    const sample* matches = spectrum(series::of(products), size);
    const size_t reach = std::min(whole_samples(clock_tolerance * lag), now.size / 2);
    double best = 0;
    for (size_t shift = size - reach; shift <= size + reach; shift++)
        best = std::max(best, std::norm(std::complex<double>(matches[shift % size])));
    const double energies = energy(now.data, now.size) * energy(later.data, later.size);
    return {1, float(std::pow(best / size / size / energies, 0.25))};
}

} // namespace gr::rfsei::features
