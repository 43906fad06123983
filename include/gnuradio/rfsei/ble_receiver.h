// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/ble_reading.h>

namespace gr::rfsei::ble
{

// One search of an excerpt, for PHYs that share a symbol rate and so their samples.
struct pass {
    pass(std::vector<phy> phys, scale size);

    std::vector<phy> phys;
    scale size;
};

// A pass, and the filter from an excerpt to its baseband.
using filtered_pass = std::pair<const pass&, const resampler&>;

struct packet {
    const phy* mode;
    const coding* code;
    header read;
    double offset_hz, start_s, duration_s;
    double power, noise; // over the PHY's bandwidth
    // A connection's address and seed. A packet with them is only a claim.
    std::optional<std::pair<uint32_t, uint32_t>> secrets;
};

// Returns the packets in order of time. `frequency_hz` is the radio frequency of the excerpt's 0
// Hz.
verdict<packet> receive(const link& rules,
                        const std::vector<filtered_pass>& passes,
                        const excerpt& whole,
                        lookout& places,
                        std::optional<double> frequency_hz);

} // namespace gr::rfsei::ble
