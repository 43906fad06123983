// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/ble_link.h>
#include <gnuradio/rfsei/ble_sync.h>

namespace gr::rfsei::ble
{

// What follows a lock's symbols: on the way, an address and a body.
struct reading {
    const coding* code;
    gfsk_decoder::reading decoded;

    bit_run bits() const
    {
        return {decoded.decisions.data(), decoded.decisions.size(), ptrdiff_t(decoded.bits_on_air)};
    }
};

// A coded packet must name a known coding.
std::optional<reading> demodulate(const baseband& band, const phy& mode, const lock& locked);

// A connection's address and its CRC's seed are secret, but any one of its packets implies both.
struct data_packet {
    uint32_t address, seed;
    header read;
    ptrdiff_t start; // in symbols, from the lock
};

// Chooses the start and the channel for which the header's length ends a burst's packet where its
// signal ended. The channel at the radio frequency, if that is known, breaks a tie.
std::optional<data_packet> likeliest_packet(const link& rules,
                                            const phy& mode,
                                            const reading& from_burst,
                                            std::optional<double> frequency_hz);

} // namespace gr::rfsei::ble
