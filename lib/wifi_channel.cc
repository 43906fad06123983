// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/products.h>
#include <gnuradio/rfsei/wifi_channel.h>

#include <algorithm>

namespace gr::rfsei::wifi
{
namespace
{

constexpr float tiny = 1e-20f;
constexpr float most_smoothing = 0.8f;

float total_power(const spectrum& bins)
{
    return dot(bins.data(), bins.data(), carriers).real();
}

// Moves each estimate toward the mean of its neighbours, as far as noise explains their difference.
// A delay turns the channel from one subcarrier to the next, so the neighbours are turned back.
RFSEI_INLINED void smooth(spectrum& estimate, const spectrum_gains& sent, float variance)
{
    const sample step = dot(&estimate[1], &estimate[0], carriers - 1);
    const sample once = step / (std::sqrt(std::norm(step)) + tiny), twice = once * once;
    float real[carriers], imag[carriers];
    for (int k = 0; k < carriers; k++) {
        real[k] = estimate[k].real();
        imag[k] = estimate[k].imag();
    }
    spectrum towards{};
    int count = 0;
    for (int k = 2; k < carriers - 2; k++) {
        float sum_real = 0, sum_imag = 0, neighbours = 0;
        const auto add = [&](int below, int above, sample turn) {
            sum_real += (real[below] + real[above]) * turn.real() -
                        (imag[below] - imag[above]) * turn.imag();
            sum_imag += (imag[below] + imag[above]) * turn.real() +
                        (real[below] - real[above]) * turn.imag();
            neighbours += std::abs(sent[below]) + std::abs(sent[above]);
        };
        add(k - 1, k + 1, once);
        add(k - 2, k + 2, twice);
        const float used = sent[k] * neighbours != 0 ? 1 : 0, weight = 1 / (neighbours + tiny);
        towards[k] = {(sum_real * weight - real[k]) * used, (sum_imag * weight - imag[k]) * used};
        count += int(used);
    }
    const float share = std::min(count * variance / (total_power(towards) + tiny), most_smoothing);
    for (int k = 0; k < carriers; k++)
        estimate[k] += share * towards[k];
}

// Splits each estimate into its size and the phasor that undoes it, which is 0 where it is 0.
RFSEI_INLINED void split(const spectrum& estimate, channel& into)
{
    for (int k = 0; k < carriers; k++) {
        const float real = estimate[k].real(), imag = estimate[k].imag();
        const float gain = into.gains[k] = std::sqrt(real * real + imag * imag);
        into.undo[k] = {real / (gain + tiny), -imag / (gain + tiny)};
    }
}

RFSEI_VECTORISED void estimate(const spectrum_gains& sent,
                               const spectrum& first,
                               const spectrum& second,
                               channel& __restrict found)
{
    spectrum mean, difference;
    int trained = sent[0] != 0, pairs = 0;
    for (int k = 0; k < carriers; k++) {
        mean[k] = (first[k] + second[k]) * (sent[k] / 2);
        difference[k] = (first[k] - second[k]) * sent[k];
    }
    for (int k = 1; k < carriers; k++) {
        trained += sent[k] != 0;
        pairs += sent[k] * sent[k - 1] != 0;
    }
    found.noise = total_power(difference) / 2 / trained;
    found.power = std::max(total_power(mean) / trained - found.noise / 2, 0.0f);
    split(mean, found);
    found.smoothness =
        std::sqrt(std::norm(dot(&found.undo[1], &found.undo[0], carriers - 1))) / pairs;
    smooth(mean, sent, found.noise / 2);
    split(mean, found);
    for (int k = 0; k < carriers; k++)
        if (!sent[k])
            found.undo[k] = 1; // later formats use more subcarriers, and train them later
}

} // namespace

channel estimate_channel(const spectrum_gains& sent, const spectrum& first, const spectrum& second)
{
    channel found;
    estimate(sent, first, second, found);
    return found;
}

} // namespace gr::rfsei::wifi
