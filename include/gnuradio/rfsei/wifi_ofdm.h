// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/correlator.h>
#include <gnuradio/rfsei/wifi_demodulator.h>
#include <gnuradio/rfsei/wifi_headers.h>

namespace gr::rfsei::wifi
{

// Proves OFDM packets in one 20 MHz channel at a time: sync, signal fields, and a legacy FCS.
struct ofdm_receiver {
    correlator training; // the long symbol
    known_symbols known;
    header_reader headers;

    // Sightings are of short training fields, in order of time. `chance` is of a false proof.
    verdict<packet>
    receive(const excerpt& whole, const std::vector<sighting>& sightings, double chance) const;
};

} // namespace gr::rfsei::wifi
