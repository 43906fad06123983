// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/correlator.h>
#include <gnuradio/rfsei/wifi_packet.h>
#include <gnuradio/rfsei/wifi_tuner.h>

#include <array>
#include <map>
#include <string>
#include <variant>

namespace gr::rfsei::wifi
{

// Proves 802.11b packets by their start delimiter and their header's CRC.
class dsss_receiver
{
public:
    struct preamble {
        std::string name;
        size_t symbols, header_symbols;
        uint32_t marker; // its last bits before scrambling, the earliest lowest

        double opening_s() const { return (symbols + header_symbols) * 1e-6; }
    };

    // Rates are by the SIGNAL field. Packets refer to the preambles' names.
    dsss_receiver(const std::array<float, 11>& code,
                  std::vector<preamble> preambles,
                  std::map<uint8_t, double> rates_mbps,
                  double bandwidth_hz);

    // Sightings are of stretches of spreading, in order of time.
    verdict<packet> receive(const excerpt& whole, const std::vector<sighting>& sightings) const;

private:
    struct symbols;

    std::optional<symbols> despread(tuner& views, const sighting& seen) const;
    std::variant<packet, stage> read(const symbols& found) const;
    std::variant<packet, stage> packet_of(uint64_t header,
                                          const preamble& kind,
                                          const symbols& found,
                                          size_t header_at,
                                          double turn) const;
    bool explains(const packet& found, const sighting& seen) const;

    std::vector<sample> d_symbol; // at two samples per chip
    correlator d_correlator;
    std::vector<preamble> d_preambles;
    std::map<uint8_t, double> d_rates_mbps;
    double d_bandwidth_hz;
};

} // namespace gr::rfsei::wifi
