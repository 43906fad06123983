// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/features.h>

#include <numeric>

namespace gr::rfsei::features
{
namespace
{

constexpr double step_s = 0.5e-6;
constexpr double lead_s = 12e-6;            // noise moves the start that was found
constexpr double short_training_s = 0.8e-6; // its period (IEEE 802.11-2020, 17.3.3)
constexpr size_t training_steps = 8;
// Lowest bit first, after the longer of the two preambles (Bluetooth Core, volume 6, part B, 2.1).
constexpr uint64_t advertising_bits = uint64_t(0x8E89BED6) << 16 | 0xAAAA;

using step_means = std::array<sample, points>;

// Returns each step's mean of samples[n + lag] * conj(samples[n]), or 0 outside the samples.
step_means lagged_means(series samples, double origin, double rate, double lag_s)
{
    const size_t lag = lag_s ? whole_samples(lag_s * rate - 0.5) : 0;
    const size_t count = std::min<size_t>(whole_samples(step_s * rate - 0.5), 64);
    step_means means{};
    for (size_t step = 0; step < points; step++) {
        const double first = origin + step * step_s * rate + 0.5;
        if (first >= 0 && first + count + lag <= samples.size) {
            const sample* now = samples.data + size_t(first);
            for (size_t n = 0; n < count; n++)
                means[step] += now[n + lag] * std::conj(now[n]);
            means[step] /= float(count);
        }
    }
    return means;
}

// Returns the best correlation coefficient with the last `bit_count` of the advertising bits.
RFSEI_VECTORISED float match_advertising(const row& turns, size_t bit_count, size_t steps_per_bit)
{
    const size_t length = bit_count * steps_per_bit, starts = points - length + 1;
    row matches{}, sums{}, squares{};
    float balance = 0;
    for (size_t step = 0; step < length; step++) {
        const float sign = advertising_bits >> (48 - bit_count + step / steps_per_bit) & 1 ? 1 : -1;
        balance += sign / length;
        for (size_t start = 0; start < starts; start++) {
            const float turn = turns[start + step];
            matches[start] += sign * turn, sums[start] += turn, squares[start] += turn * turn;
        }
    }
    float best = 0;
    for (size_t start = 0; start < starts; start++) {
        const float spread = length * squares[start] - sums[start] * sums[start];
        best = std::max(best, (matches[start] - balance * sums[start]) / std::sqrt(spread + 1));
    }
    return best;
}

} // namespace

void describe_start(series samples, size_t start, double rate, start_rows& rows)
{
    const double origin = start - lead_s * rate;
    const step_means powers = lagged_means(samples, origin, rate, 0);
    const step_means turns = lagged_means(samples, origin, rate, step_s);
    const step_means repeats = lagged_means(samples, origin, rate, short_training_s);
    const float power = std::reduce(powers.begin(), powers.end()).real() / points;
    if (!(power > 0))
        return;
    for (size_t step = 0; step < points; step++) {
        rows.turns[step] = std::clamp(turns[step].imag() / power, -2.0f, 2.0f);
        const auto sum = [&](const step_means& means) {
            return std::reduce(means.begin() + step,
                               means.begin() + std::min(step + training_steps, points));
        };
        const float repeat = std::sqrt(std::norm(sum(repeats) / (sum(powers).real() + power)));
        rows.repeats[step] = std::min(repeat, 1.0f);
    }
    rows.advertising_1m = match_advertising(rows.turns, 40, 2);
    rows.advertising_2m = match_advertising(rows.turns, 48, 1);
}

} // namespace gr::rfsei::features
