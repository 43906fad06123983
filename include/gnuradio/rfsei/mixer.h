// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lanes.h>

#include <vector>

namespace gr::rfsei
{

constexpr size_t vector_samples = lanes / 2; // as they lie in memory

// Returns exp(j 2 pi frequency n).
std::vector<sample> phase_ramp(double frequency, size_t count);

// Multiplies by exp(j 2 pi frequency n), without the phase drift of a single-precision oscillator.
class mixer
{
public:
    mixer(double frequency, size_t most_samples);

    // Mixes samples, less `dc`, of which the first has the number `first`.
    void mix(const sample* in, size_t first, size_t count, sample dc, sample* out) const;

private:
    double d_frequency;
    std::vector<values> d_ramp; // each part twice, for both parts of a sample
};

} // namespace gr::rfsei
