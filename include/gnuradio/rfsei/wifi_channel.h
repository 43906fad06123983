// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <array>

namespace gr::rfsei::wifi
{

// Table 17-5. Index 32 of a spectrum is its centre.
constexpr double ofdm_rate = 20e6;
constexpr int carriers = 64, guard = 16;
using spectrum = std::array<sample, carriers>;
using spectrum_gains = std::array<float, carriers>;

// Powers are per subcarrier, on a scale where their sum is the power of the samples.
struct channel {
    spectrum_gains gains; // its magnitude; 0 where it is not trained
    spectrum undo;        // the phasors that undo its phase
    float power;          // the mean over the trained subcarriers, without noise
    float noise;
    float smoothness; // the mean phasor from one trained subcarrier to the next, in magnitude
};

// `sent` is the long training symbol, which was received twice.
channel estimate_channel(const spectrum_gains& sent, const spectrum& first, const spectrum& second);

} // namespace gr::rfsei::wifi
