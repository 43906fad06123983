// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/verdict.h>

#include <cstdint>
#include <optional>
#include <string_view>

// WiFi. Clauses are those of IEEE 802.11-2020.
namespace gr::rfsei::wifi
{

// Two readings are of one packet if they agree so closely.
constexpr double same_start_s = 1.5e-6, same_oscillator_hz = 40e3;

// Where a preamble may be.
struct sighting {
    double time_s; // the middle of what was seen
    double offset_hz;
};

// What a packet's signal fields say. Names are empty, and numbers absent, where they do not apply.
struct evidence {
    std::string_view format{}, preamble{};
    std::optional<double> rate_mbps{};
    std::optional<int> mcs{}, length{}, width_mhz{};
};

// An 802.11b packet, or one 20 MHz part of an OFDM packet.
struct packet {
    evidence read;
    bool checked; // by a CRC
    double offset_hz, start_s, duration_s;
    double power, noise;

    double end_s() const { return start_s + duration_s; }
};

// Returns the `count` bits that guard a word of `size` bits, the first of each being the lowest:
// even parity, all or some of a signal field's CRC-8, or an 802.11b header's CRC-16.
inline uint32_t check_bits(uint64_t word, unsigned size, unsigned count)
{
    require(size < 64 && (count <= 8 || count == 16), "no check has that size");
    if (count == 1)
        return __builtin_parityll(word & ((1ull << size) - 1));
    // 16.2.3.7 and 19.3.9.4.4, reflected.
    const uint32_t polynomial = count == 16 ? 0x8408 : 0xE0;
    uint32_t state = count == 16 ? 0xFFFF : 0xFF;
    for (unsigned place = 0; place < size; place++)
        state = state >> 1 ^ ((state ^ word >> place) & 1) * polynomial;
    return ~state & ((1u << count) - 1);
}

} // namespace gr::rfsei::wifi
