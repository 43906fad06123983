// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <array>
#include <cstdint>
#include <vector>

namespace gr::rfsei
{

// Coherent sequence detection of GFSK with BT = 0.5 and a modulation index near 0.5, at two samples
// per symbol, together with any code that has three bits of memory.
//
// This is the Viterbi algorithm with per-survivor processing: each path has its own Kalman filter
// for the carrier's phase, its frequency and the modulation index. The best path steers the symbol
// clock and the gain.
class gfsk_decoder
{
public:
    static constexpr size_t states = 8;
    static constexpr size_t branches = 2 * states;
    using lanes = std::array<float, branches>;

    // What sync knows of the first symbol. The carrier is near 0 Hz. Angles are in radians.
    struct lock {
        double start;    // in samples
        sample gain;     // the carrier's amplitude and phase
        float noise;     // per symbol, over the signal's power
        float frequency; // standard deviation of the carrier's turn per symbol
        float drift;     // standard deviation of its change per symbol
    };

    // One decoded bit. Its rival is the path that lost to the best one here.
    struct decision {
        uint8_t bit;
        float margin;    // over the rival
        uint32_t detour; // bit n is set if the rival differs n bits earlier
    };

    struct reading {
        std::vector<decision> decisions;
        size_t bits_on_air; // how many came before the signal went away
    };

    gfsk_decoder(std::vector<sample> samples, const lock& first);

    // Passes over known symbols.
    void train(const uint8_t* symbols, size_t count);

    // Decodes up to `count` bits, and stops soon after the signal or the samples do. Row r of
    // `code` holds the `width` symbols sent when the last four bits are r, the newest lowest.
    reading decode(const uint8_t* code, size_t width, size_t count);

    // One value per branch of the trellis, so that loops over branches vectorise.
    enum field {
        metric,
        carrier_re,
        carrier_im,
        turn,      // of the carrier, per symbol
        deviation, // a symbol's turn, less a right angle
        last_symbol,
        lateness, // the sum of timing errors that the clock has not yet taken up
        // The covariance of phase, turn and deviation.
        cov_pp,
        cov_pt,
        cov_pd,
        cov_tt,
        cov_td,
        cov_dd,
        fields
    };
    using paths = std::array<lanes, fields>;

private:
    void set_clock(double position);
    sample interpolate(double position) const;
    void advance(const lanes& symbols);
    void steer(size_t best, float matched);
    void keep_only(size_t branch);
    bool has_samples() const { return d_position < d_samples.size(); }

    std::vector<sample> d_samples;
    double d_position;           // where the next symbol starts
    std::array<float, 4> d_taps; // of the interpolator, over the amplitude
    float d_amplitude;
    float d_phase_noise;
    float d_ceiling; // in amplitudes; what exceeds it is interference, or a step in gain
    float d_drift;
    size_t d_symbols = 0;
    size_t d_steered_at = 0;
    alignas(32) paths d_paths{};
};

} // namespace gr::rfsei
