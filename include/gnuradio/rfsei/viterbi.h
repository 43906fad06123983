// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <cstdint>
#include <vector>

namespace gr::rfsei
{

// Soft-decision decoding of a rate 1/n convolutional code of constraint length 7.
//
// A generator's highest bit taps the newest input, as in the standards' octal notation. Soft values
// are positive for a 0 and zero for an erasure, at any scale.
class viterbi
{
public:
    enum class ends {
        terminated,  // starts and ends in state 0
        tail_biting, // starts in the state that it ends in
    };

    viterbi(unsigned constraint_length, const std::vector<unsigned>& generators);

    size_t outputs() const { return d_outputs; }

    // The integers of one input bit must add up to at most `largest_branch` in magnitude.
    static constexpr int largest_branch = 1100;
    void decode(const int16_t* soft, size_t bit_count, ends kind, uint8_t* bits) const;

    // Rounds the values to such integers first.
    std::vector<uint8_t> decode(const std::vector<float>& soft, ends kind) const;

private:
    size_t d_outputs;
    std::vector<int16_t> d_signs; // [generator][butterfly]: +1 where its first branch sends a 0
};

} // namespace gr::rfsei
