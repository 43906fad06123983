// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/filters.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/mixer.h>
#include <gnuradio/rfsei/resampler.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gr::rfsei
{
namespace
{

constexpr double narrowest_passband = 0.001, largest_ratio = 1 << 30;
// Bins in the sharp filter's transition, which keep its impulse response inside the overlap.
constexpr double transition_bins = 24;
constexpr size_t least_factor = 4, largest_factor = 64; // that a short filter is worth having for
// A ratio of rates whose lower term or a prime factor is larger is reached by interpolation.
constexpr uint64_t largest_term = 1024, largest_prime = 23;

bool is_quick(uint64_t size)
{
    for (uint64_t factor = 2; factor <= largest_prime; factor++)
        while (size % factor == 0)
            size /= factor;
    return size == 1;
}

// Returns the lower term of a ratio above 1, or 0 if it has none that suits an FFT.
uint64_t lower_term(double ratio)
{
    for (uint64_t term = 1; term <= largest_term; term++) {
        const uint64_t other = ratio * term + 0.5;
        if (std::abs(ratio * term - other) <= 1e-12 * other)
            return is_quick(term * other) ? term : 0;
    }
    return 0;
}

// Rounds up to one of a few sizes in each octave, so that few transforms are ever planned.
size_t usual_size(double least)
{
    size_t octave = 1;
    while (8 * octave < least)
        octave *= 2;
    const size_t size = std::max(std::ceil(least / octave), 1.0);
    return octave * (size == 7 ? 8 : size);
}

// Room for samples that is not first filled with zeros.
struct scratch {
    explicit scratch(size_t count = 0) : floats(new float[2 * count]) {}
    sample* samples() const { return reinterpret_cast<sample*>(floats.get()); }
    std::unique_ptr<float[]> floats;
};

} // namespace

resampler::resampler(double rate, double new_rate, double bandwidth_hz)
    : d_rate(rate), d_new_rate(new_rate)
{
    const auto [lower, higher] = std::minmax(rate, new_rate);
    require(rate > 0 && new_rate > 0 && higher / lower <= largest_ratio && bandwidth_hz >= 0,
            "the rates must be positive and within 2^30 of each other, and no bandwidth negative");
    const double wanted = bandwidth_hz ? bandwidth_hz / lower : 1;
    if (rate == new_rate && wanted > widest_passband)
        return;
    const double passband = std::clamp(wanted, narrowest_passband, widest_passband);
    const double edge = passband / 2 * lower / rate;
    const double stop = std::min(0.75 * passband, 0.5) * lower / rate;
    if (const uint64_t term = lower_term(higher / lower)) {
        const uint64_t other = std::llround(higher / lower * term);
        design(rate > new_rate ? term : other, rate > new_rate ? other : term, edge, stop);
        return;
    }
    // The interpolator needs a signal that fills at most half of its band.
    const int doublings = std::ceil(std::log2(4 * stop));
    design(1ull << std::max(doublings, 0), 1ull << std::max(-doublings, 0), edge, stop);
    d_step = std::ldexp(rate / new_rate, doublings);
}

// Multiplies the rate by up / down. The gain falls from `edge` to `stop`, in cycles per sample.
void resampler::design(uint64_t up, uint64_t down, double edge, double stop)
{
    size_t factor = largest_factor;
    while (factor * stop > decimated_band)
        factor /= 2;
    if (factor >= least_factor) {
        d_factors.push_back(factor);
        const uint64_t shared = std::gcd(factor, down);
        return design(up * (factor / shared), down / shared, edge * factor, stop * factor);
    }
    const size_t size = 8 * usual_size(transition_bins / (stop - edge) / (8 * down) - 1e-9);
    require(double(size) * std::max(up, down) <= lane_fft::max_size, "the filter is too long");
    d_block_in = size * down;
    d_gains.resize(size * up);
    for (size_t bin = 0; bin < stop * d_block_in && 2 * bin < d_gains.size(); bin++) {
        const double fall = (double(bin) / d_block_in - edge) / (stop - edge);
        // A Hann pulse's integral has no corners, so the impulse response dies away quickly.
        d_gains[bin] = fall > 0 ? 1 - fall + std::sin(2 * M_PI * fall) / (2 * M_PI) : 1;
        d_gains[bin ? d_gains.size() - bin : 0] = d_gains[bin];
    }
}

size_t resampler::length(size_t count) const
{
    return std::max(std::ceil(count * d_new_rate / d_rate - 1e-6), 0.0);
}

size_t resampler::batch() const
{
    const size_t sharp = std::max<size_t>(lanes * d_block_in * 6 / 8, 1);
    return std::accumulate(d_factors.begin(), d_factors.end(), sharp, std::multiplies());
}

void resampler::write(
    const sample* samples, size_t count, double offset_hz, sample dc, sample* out) const
{
    double frequency = offset_hz / d_rate;
    require(std::isfinite(frequency), "the frequency must be finite");
    if (d_gains.empty())
        return rotate(samples, count, -frequency, out, dc);

    filter_input in{samples, count, dc};
    scratch held;
    for (const size_t factor : d_factors) {
        const size_t left = (in.count + factor - 1) / factor;
        scratch next(left);
        decimate(in, factor, std::exchange(frequency, 0), next.samples(), left);
        held = std::move(next);
        in = {held.samples(), left};
    }
    if (d_step == 1)
        return overlap_save(in, d_block_in, d_gains, frequency, out, length(count));
    const size_t between = (in.count * d_gains.size() + d_block_in - 1) / d_block_in;
    const scratch filtered(between);
    overlap_save(in, d_block_in, d_gains, frequency, filtered.samples(), between);
    interpolate(filtered.samples(), between, d_step, out, length(count));
}

std::vector<sample> resampler::operator()(const sample* in, size_t count, double offset_hz) const
{
    std::vector<sample> out(length(count));
    write(in, count, offset_hz, 0, out.data());
    return out;
}

void rotate(const sample* in, size_t count, double frequency, sample* out, sample dc)
{
    mixer(frequency, count).mix(in, 0, count, dc, out);
}

} // namespace gr::rfsei
