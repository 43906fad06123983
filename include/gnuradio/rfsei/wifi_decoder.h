// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/viterbi.h>
#include <gnuradio/rfsei/wifi_channel.h>

namespace gr::rfsei::wifi
{

// Counts the symbols that carry `length` bytes (equation 17-11).
size_t data_symbols(size_t length, size_t data_bits);

// Demaps, deinterleaves, depunctures and decodes OFDM symbols that repeat a pattern.
class decoder
{
public:
    // The pattern has one symbol per axis, which is the phasor that it was turned by, and stands
    // for `width` bits of the unpunctured code. Each subcarrier carries 1, 2, 4 or 6 Gray-mapped
    // bits. `places` says where they lie in the code, by symbol, subcarrier and bit; bits that
    // share a place are combined.
    decoder(std::array<unsigned, 2> generators,
            std::vector<uint32_t> data_carriers,
            std::vector<sample> axes,
            std::vector<uint32_t> places,
            size_t width);

    const std::vector<uint32_t>& data_carriers() const { return d_carriers; }
    size_t cells() const { return d_carriers.size() * d_axes.size(); } // in one pattern

    // Each subcarrier is gain * value + noise. Returns the first `bit_count` bits, which end in the
    // code's tail, with the earliest lowest in each byte.
    std::vector<uint8_t> decode(const spectrum* symbols,
                                size_t rows,
                                const spectrum_gains& gains,
                                size_t bit_count) const;

    // As decode(), for the DATA field of a legacy packet. Returns its `length` bytes, descrambled.
    std::vector<uint8_t> decode_frame(const spectrum* symbols,
                                      size_t rows,
                                      const spectrum_gains& gains,
                                      size_t length) const;
    size_t frame_symbols(size_t length) const { return data_symbols(length, d_width / 2); }

    // The rest is for a signal field, which is one pattern of BPSK.
    uint64_t decode_word(const spectrum* symbols, size_t rows, const spectrum_gains& gains) const;
    // Sums the symbols' products with the word's own, and with any weights.
    float correlate(const spectrum* symbols, uint64_t word, const spectrum_gains* weights) const;
    // Returns the share of the symbols' power that lies in the word's own.
    float match(const spectrum* symbols, uint64_t word) const;

private:
    std::array<unsigned, 2> d_generators;
    viterbi d_code;
    std::vector<uint32_t> d_carriers;
    std::vector<sample> d_axes;
    std::vector<uint32_t> d_places; // by symbol, bit and subcarrier
    size_t d_width;
    unsigned d_depth;
};

} // namespace gr::rfsei::wifi
