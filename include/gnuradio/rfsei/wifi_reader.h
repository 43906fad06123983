// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/wifi_ofdm.h>
#include <gnuradio/rfsei/wifi_tuner.h>

namespace gr::rfsei::wifi
{

// Finds an OFDM packet's long training symbols near a sighting, and demodulates what follows them.
class reader
{
public:
    // After a sighting, between which the long symbols may start.
    struct delays {
        double least_s, most_s;
    };

    struct place {
        double time_s, offset_hz; // of the first long symbol
        float score;              // of the long symbol that matches worse
    };

    struct reading {
        place at;
        demodulator::link link;
        opening header;
    };

    static constexpr float least_score = 0.13f; // that is worth reading

    reader(const ofdm_receiver& standard, const excerpt& whole)
        : d_standard(standard), d_tuner(whole, ofdm_rate)
    {
    }

    // The sighting's frequency may be out by any of the errors.
    place find(sighting seen, delays range, const std::vector<double>& errors_hz = {0});
    reading read(place at);
    // Says whether the FCS holds in a legacy packet.
    bool frame_checks(place at, const header& announced);

private:
    demodulator::link demodulate(place& at, size_t count, spectrum* symbols);

    const ofdm_receiver& d_standard;
    tuner d_tuner;
};

} // namespace gr::rfsei::wifi
