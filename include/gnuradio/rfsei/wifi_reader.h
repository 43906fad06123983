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

    static constexpr float least_score = 0.13f; // that is worth reading

    reader(const ofdm_receiver& standard, const excerpt& whole)
        : d_standard(standard), d_tuner(whole, ofdm_rate)
    {
    }

    // The sighting's frequency may be out by any of the errors.
    place find(sighting seen, delays range, const std::vector<double>& errors_hz = {0});

    // Starts on the packet at that place, and returns its first symbols. The rest is about it.
    opening open(place at);
    double offset_hz() const { return d_place.offset_hz; } // refined
    const channel& link() const { return d_packet->link(); }
    bool frame_checks(const header& legacy);

private:
    void demodulate(size_t symbols);

    const ofdm_receiver& d_standard;
    tuner d_tuner;
    place d_place{};
    std::optional<demodulator> d_packet;
    double d_in_view_until_s = 0;
};

} // namespace gr::rfsei::wifi
