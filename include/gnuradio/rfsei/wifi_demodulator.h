// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/wifi_channel.h>

namespace gr::rfsei::wifi
{

// What every OFDM packet sends. Pilot i of symbol n is pilots[i] * polarities[n].
struct known_symbols {
    static constexpr size_t pilot_count = 4;

    spectrum_gains long_training;
    std::array<uint8_t, pilot_count> pilot_carriers;
    std::array<float, pilot_count> pilots;
    std::array<float, 127> polarities;
};

// Turns the 4 us symbols of one 20 MS/s packet into subcarriers, each gain * value + noise. It
// follows the pilots' phase, and the slope across subcarriers that a clock's error gives them.
class demodulator
{
public:
    // Trains on the two long symbols at `start`. Their frequency, in cycles per sample, must be
    // known to half a subcarrier. The samples must outlive this; any that are missing are zeros.
    demodulator(const known_symbols& known,
                const sample* samples,
                size_t count,
                ptrdiff_t start,
                double frequency);

    double frequency() const { return d_frequency; }
    const channel& link() const { return d_channel; }
    // Returns the first `count` symbols after the long ones, which last until the next call.
    const spectrum* symbols(size_t count);

private:
    // A Kalman filter for an angle, in turns, that grows at a nearly steady rate.
    struct tracker {
        double rate_variance, step_variance, drift_variance;
        double angle = 0, rate = 0, variance = 0, covariance = 0;

        void advance(double steps);
        double correct(double error, double error_variance); // returns the angle's change
    };

    void transform();
    void equalise();
    void follow_pilots(size_t lane, size_t symbol, double phase, double slope);

    const known_symbols& d_known;
    const sample* d_samples;
    size_t d_count;
    ptrdiff_t d_start;
    double d_frequency;
    std::vector<sample> d_window; // takes the frequency out
    channel d_channel;
    tracker d_phase, d_slope;
    double d_pilot_power, d_leverage, d_angle_noise;
    // Symbols are worked on eight at a time, from the long ones on.
    lane_fft d_batch{carriers};
    per_lane<ptrdiff_t> d_delays; // of its windows, from the first long symbol's
    ptrdiff_t d_slip = 0;         // the whole samples by which it has come early
    std::vector<spectrum> d_symbols;
};

} // namespace gr::rfsei::wifi
