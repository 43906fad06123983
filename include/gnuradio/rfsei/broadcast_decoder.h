// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/matrix.h>
#include <gnuradio/rfsei/viterbi.h>

#include <array>
#include <optional>

namespace gr::rfsei
{

// Bounds the chance that the values, each with a random sign, add up to `agreement` or more.
double chance_of_agreeing(const std::vector<float>& values, double agreement);

// A tail-biting code under a CRC of 16 bits, by what each bit of a word adds: both are linear.
struct broadcast_code {
    viterbi decoder;
    std::vector<float> signs;        // [word's bit][encoder's bit]: -1 where it flips that
    std::vector<uint16_t> syndromes; // [word's bit]
    std::vector<size_t> sources;     // [place of a block in the codeword][bit]: the encoder's bit
};

// Decodes the broadcast channel of LTE or NB-IoT, from each way of adding received blocks up.
class broadcast_decoder
{
public:
    // A block as received, of which the one after the last is their plain sum; its place in the
    // codeword; and the row of `flips` by which its codeword differs from the one decoded.
    using term = std::array<size_t, 3>;
    using way = std::vector<term>;

    struct message {
        std::vector<uint8_t> word;
        size_t way;
    };

    broadcast_decoder(broadcast_code code, std::vector<way> ways, std::vector<float> flips);

    // Returns the word whose syndrome is `mask`, if it agrees with symbols[block] beyond that
    // chance, over all the ways. `scrambling` has a sign for each of the code's sources.
    std::optional<message> decode(const matrix& symbols,
                                  const std::vector<float>& scrambling,
                                  uint16_t mask,
                                  double false_chance) const;

private:
    struct attempt;
    std::vector<attempt> attempts(const matrix& blocks, const std::vector<float>& scrambling) const;
    double agreement(const attempt& tried, const std::vector<uint8_t>& word, uint16_t mask) const;
    bool is_beyond_chance(const matrix& blocks,
                          const way& terms,
                          double agreement,
                          double false_chance) const;

    broadcast_code d_code;
    std::vector<way> d_ways;
    std::vector<float> d_flips;
    size_t d_length; // of the encoder's output
};

} // namespace gr::rfsei
