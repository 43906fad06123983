// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/gfsk_decoder.h>
#include <gnuradio/rfsei/verdict.h>

#include <optional>
#include <variant>

// Bluetooth LE. Clauses are those of the Core specification, volume 6.
namespace gr::rfsei::ble
{

constexpr size_t address_bits = 32, header_bits = 16, crc_bits = 24;
constexpr size_t longest_body = header_bits + 8 * (1 + 255) + crc_bits; // a PDU and its CRC

// A run of bits as they were sent, with the detector's second thoughts.
struct bit_run {
    const gfsk_decoder::decision* decisions;
    size_t size;
    ptrdiff_t on_air; // how many came before the signal went away

    bit_run after(size_t count) const;
    uint32_t word(size_t count) const; // the first bits, with the earliest lowest
};

struct header {
    enum class kind { advertising, test, data };

    std::optional<size_t> channel; // test packets have none, and no whitening
    uint8_t flags, length;
    std::optional<double> tone_s; // of a constant tone that follows the CRC

    size_t body_bits() const { return header_bits + 8 * (length + tone_s.has_value()) + crc_bits; }
};

struct channel {
    double frequency_hz;
    bool is_general; // connections use it
    std::array<uint8_t, 127> whitening;
    std::array<std::pair<int, int>, 16> lengths; // the range that each advertising PDU type allows
};

// The link layer. A packet's channel is unknown, so each one's whitening gives one reading of it.
struct link {
    uint32_t advertising_address, test_address;
    uint32_t crc_polynomial, public_seed;
    std::vector<channel> channels; // by index

    // Returns the public address that a received one is, but for a few errors.
    std::optional<uint32_t> public_address(uint32_t received) const;
    bool is_connection_address(uint32_t address) const;

    // Returns the header under which the CRC passes, or else whether any fits the signal's length.
    std::variant<header, stage> prove(uint32_t public_address, bit_run body) const;

    std::vector<header> headers(header::kind sort, bit_run body) const;
    // Returns the one seed for which a whole body's CRC is right.
    uint32_t seed(const header& read, bit_run body) const;

private:
    std::optional<header> header_on(header::kind sort, std::optional<size_t> index, bit_run) const;
    uint32_t seed_of(const std::vector<uint8_t>& bits) const;
    bool can_repair(const header& read, bit_run body) const;
};

} // namespace gr::rfsei::ble
