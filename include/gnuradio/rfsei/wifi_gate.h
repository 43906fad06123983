// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/wifi_packet.h>
#include <gnuradio/rfsei/wifi_signatures.h>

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

    // `size` is the FFT's. Spacings and rates are in cycles per sample. comb_search and
    // spread_search describe the scores that the thresholds are for.
    gate(size_t size,
         double tooth_spacing,
         float comb_threshold,
         const std::vector<float>& code,
         double symbol_rate,
         float code_threshold);

    sightings scan(const excerpt& whole) const;

private:
    std::vector<sample> d_window;
    comb_shape d_comb;
    spread_shape d_spread;
};

} // namespace gr::rfsei::wifi
