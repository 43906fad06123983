// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/viterbi.h>

#include <cstdint>
#include <vector>

namespace gr::rfsei
{

// Demaps, deinterleaves, depunctures and decodes OFDM symbols that repeat a pattern.
class wifi_decoder
{
public:
    // The pattern has one symbol per axis, which is the phasor that it was turned by, and stands
    // for `width` bits of the unpunctured code. Each subcarrier carries 1, 2, 4 or 6 Gray-mapped
    // bits. `places` says where they lie in the code, by symbol, subcarrier and bit; bits that
    // share a place are combined.
    wifi_decoder(viterbi code,
                 std::vector<uint32_t> carriers,
                 std::vector<sample> axes,
                 std::vector<uint32_t> places,
                 size_t width);

    // `symbols` holds `rows` spectra of `size` subcarriers, each gain * value + noise. Returns the
    // first `bit_count` bits, which end in the code's tail, with the earliest lowest in each byte.
    std::vector<uint8_t> decode(const sample* symbols,
                                size_t rows,
                                const float* gains,
                                size_t size,
                                size_t bit_count) const;

    // As decode(), for the DATA field of a legacy packet. Returns its `length` bytes, descrambled.
    std::vector<uint8_t> decode_frame(
        const sample* symbols, size_t rows, const float* gains, size_t size, size_t length) const;
    size_t frame_symbols(size_t length) const;

private:
    viterbi d_code;
    std::vector<uint32_t> d_carriers;
    std::vector<sample> d_axes;
    std::vector<uint32_t> d_places; // by symbol, bit and subcarrier
    size_t d_width;
    unsigned d_depth;
};

} // namespace gr::rfsei
