// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <array>
#include <vector>

namespace gr::rfsei::wifi
{

// Table 17-5. Index 32 of a spectrum is its centre.
constexpr double ofdm_rate = 20e6;
constexpr int carriers = 64;
using spectrum = std::array<sample, carriers>;
using spectrum_gains = std::array<float, carriers>;

// Turns the 4 us OFDM symbols of a 20 MS/s packet into subcarriers.
class demodulator
{
public:
    // Powers are per subcarrier, on a scale where their sum is the power of the samples.
    struct link {
        spectrum_gains gains; // the channel's magnitude; 0 where it is not trained
        double frequency;     // in cycles per sample
        float power;          // the mean over the trained subcarriers, without noise
        float noise;
        float smoothness; // the mean phasor from one trained subcarrier to the next, in magnitude
    };

    static constexpr size_t pilot_count = 4;

    // `training` is the long training symbol. Pilot i of symbol n is pilots[i] * polarities[n].
    demodulator(spectrum_gains training,
                std::array<int, pilot_count> pilot_carriers,
                std::array<float, pilot_count> pilots,
                std::vector<float> polarities);

    // Trains on the two long symbols at `start`, whose frequency is known to half a subcarrier.
    // Then writes `count` symbols of gain * value + noise, following the pilots' phase and timing.
    link demodulate(const sample* samples,
                    size_t sample_count,
                    ptrdiff_t start,
                    double frequency,
                    size_t count,
                    spectrum* symbols) const;

private:
    class follower;

    spectrum train(const spectrum& first, const spectrum& second, link& result) const;

    spectrum_gains d_training;
    std::array<int, pilot_count> d_pilot_carriers;
    std::array<float, pilot_count> d_pilots;
    std::vector<float> d_polarities;
};

} // namespace gr::rfsei::wifi
