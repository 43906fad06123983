// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/wifi_packet.h>

namespace gr::rfsei::wifi
{

// Looks for both kinds of WiFi preamble, at every centre frequency, in one pass of half-overlapped
// FFTs. Each bin has a bounded say, so strong neighbours and spurs neither hide nor fake one.
class gate
{
public:
    // Each is in order of time: every comb that comes to an end, once, and every spread block.
    struct sightings {
        std::vector<sighting> combs, spreads;
    };

    // `size` is the FFT's. Spacings and rates are in cycles per sample.
    //
    // The OFDM short training field is a comb of six teeth each side of a missing one. Its score is
    // the mean of tooth / (tooth + gap): about 0.44 in noise, and at most 1.
    //
    // Spreading by `code` repeats the symbols' spectrum, so the phase step between bins a symbol
    // rate apart depends on the code alone. Its score is the match to those steps over a block of
    // frames: about 0.04 in noise, and at most 1.
    gate(size_t size,
         double tooth_spacing,
         float comb_threshold,
         const std::vector<float>& code,
         double symbol_rate,
         float code_threshold);

    sightings scan(const excerpt& whole) const;

private:
    struct comb {
        size_t frame;
        double frequency;
        float score;
    };
    struct batch;

    size_t size() const { return d_window.size(); }
    void match_code(const std::vector<float>& code);
    void take_frames(const excerpt& whole,
                     const per_lane<ptrdiff_t>& frames,
                     batch& rows,
                     std::vector<comb>& combs) const;
    void match_steps(batch& rows) const;
    void find_combs(const batch& rows, size_t lane, size_t frame, std::vector<comb>& found) const;
    double refine(const batch& rows, size_t lane, ptrdiff_t centre) const;
    std::vector<comb> best_of_each(std::vector<comb> found) const;
    std::vector<double> find_spreads(const batch& rows, size_t lane) const;

    std::vector<sample> d_window;
    double d_tooth_spacing;
    float d_comb_threshold;
    std::vector<ptrdiff_t> d_teeth; // in bins from the middle
    std::vector<ptrdiff_t> d_gaps;  // in bins from a tooth
    double d_symbol_rate;
    double d_chip_rate;
    float d_code_threshold;
    std::vector<sample> d_turns;       // undo what the steps turn by, in each frame of a block
    std::vector<sample> d_code_filter; // the transform of a matched filter along the bins
};

} // namespace gr::rfsei::wifi
