// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/interference.h>
#include <gnuradio/rfsei/nr_block.h>

#include <numeric>

namespace gr::rfsei::ssb
{
namespace
{

constexpr int delay_steps = 384;    // in one symbol's body
constexpr int reach = 27;           // a prefix either way
constexpr float weakest_path = 2.5; // times the noise
constexpr size_t time_steps = 256;

struct path {
    int delay;
    float excess; // of its power, over the noise
};

size_t bin(int delay)
{
    return (delay + delay_steps) % delay_steps;
}

std::vector<sample> transformed(const sample* values, size_t count, size_t size, fft::direction way)
{
    fft plan(size, way);
    plan.load(values, count, 0);
    plan.execute();
    return {plan.out(), plan.out() + size};
}

// `sums` and `overlaps` are the impulse responses of what was received, and of what is known.
std::vector<sample> least_squares(const std::vector<path>& paths,
                                  const std::vector<sample>& sums,
                                  const std::vector<sample>& overlaps)
{
    const size_t count = paths.size();
    matrix both(count, count + 1, [&](size_t i, size_t k) {
        return k < count ? overlaps[bin(paths[i].delay - paths[k].delay)]
                         : sums[bin(paths[i].delay)];
    });
    // Neighbouring delays see the same path, so each has only a part of the power that it shows.
    for (size_t i = 0; i < count; i++)
        both[i][i] += (overlaps[0].real() + 1e-30f) * std::max(2 / paths[i].excess, 1e-5f);
    eliminate(both);
    std::vector<sample> taps(delay_steps);
    for (size_t i = 0; i < count; i++)
        taps[bin(paths[i].delay)] = both[i][count];
    auto response = transformed(taps.data(), delay_steps, delay_steps, fft::forward);
    response.resize(width);
    return response;
}

} // namespace

channel estimate_channel(const matrix& received, const matrix& known, size_t first, size_t stop)
{
    std::vector<sample> matched(width), weights(width);
    for (size_t symbol = first; symbol < stop; symbol++)
        for (size_t i = 0; i < width; i++) {
            matched[i] += received[symbol][i] * std::conj(known[symbol][i]);
            weights[i] += std::norm(known[symbol][i]);
        }
    const auto sums = transformed(matched.data(), width, delay_steps, fft::inverse);
    const auto overlaps = transformed(weights.data(), width, delay_steps, fft::inverse);
    std::vector<float> profile(delay_steps);
    for (size_t i = 0; i < delay_steps; i++)
        profile[i] = std::norm(sums[i]) / (overlaps[0].real() + 1e-30f);
    const float noise = quantile(profile, 0.5) / std::log(2.0f) + 1e-30f;

    int strongest = -reach;
    for (int delay = -reach; delay <= reach; delay++)
        strongest = profile[bin(delay)] > profile[bin(strongest)] ? delay : strongest;
    std::vector<path> paths;
    for (int delay = -reach; delay <= reach; delay++) {
        const float least = delay == strongest;
        if (const float excess = std::max(profile[bin(delay)] / noise - weakest_path, least);
            excess > 0)
            paths.push_back({delay, excess});
    }
    return {least_squares(paths, sums, overlaps), double(strongest) / delay_steps, noise};
}

double frequency_error(const matrix& received, const matrix& expected, size_t first, double prefix)
{
    std::vector<std::complex<double>> aligned(time_steps);
    for (size_t symbol = first; symbol < symbols; symbol++) {
        auto products = transformed(received[symbol], width, time_steps, fft::inverse);
        const auto wave = transformed(expected[symbol], width, time_steps, fft::inverse);
        for (size_t n = 0; n < time_steps; n++)
            products[n] *= std::conj(wave[n]);
        const std::complex<double> sum = std::reduce(products.begin(), products.end());
        for (size_t n = 0; n < time_steps; n++)
            aligned[n] += std::conj(sum) * std::complex<double>(products[n]);
    }
    double drift = 0, level = 0, spread = 0;
    for (size_t n = 0; n < time_steps; n++) {
        const double late = double(n) / time_steps + prefix / 2; // the window opens mid-prefix
        const double time = late - (late >= 1) - 0.5;
        drift += aligned[n].imag() * time;
        level += aligned[n].real() / time_steps;
        spread += time * time;
    }
    return std::clamp(drift / (2 * M_PI * level * spread + 1e-30), -0.5, 0.5);
}

} // namespace gr::rfsei::ssb
