// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/copier.h>
#include <gnuradio/rfsei/lanes.h>

#include <vector>

namespace gr::rfsei
{

// Sums each half of four vectors. The sums of their first halves come first.
RFSEI_INLINED void sum_fours(const reals* in, floats& out)
{
    floats a, b, pairs[2];
    for (size_t i = 0; i < 2; i++) {
        shuffle<0, 2, 8, 10, 4, 6, 12, 14>(in[2 * i].value, in[2 * i + 1].value, a);
        shuffle<1, 3, 9, 11, 5, 7, 13, 15>(in[2 * i].value, in[2 * i + 1].value, b);
        pairs[i] = a + b;
    }
    shuffle<0, 2, 8, 10, 4, 6, 12, 14>(pairs[0], pairs[1], a);
    shuffle<1, 3, 9, 11, 5, 7, 13, 15>(pairs[0], pairs[1], b);
    out = a + b;
}

// The power spectrum of one frame, under a Tukey window that tapers over a quarter at each end.
//
// An eight-point transform of the frame's eighths leaves eight problems of one shape, which are
// then worked side by side. So the lanes end up holding neighbouring bins, and are shuffled only
// once. Bins run from the most negative frequency up, and white noise of power 1 reads 1 in each.
class frame_fft
{
public:
    explicit frame_fft(size_t size); // a power of two, from 128 to 2^20

    size_t size() const { return lanes * d_parts.size(); }

    // Takes a frame, at any address, less `dc`. Returns the mean that is left under the window.
    sample begin(const void* samples, sample dc, copier& copying);
    // Adds each bin's power to `sums`, and writes the sum of every 16 bins to `coarse`.
    void end(reals* sums, float* coarse, copier& copying);

private:
    std::vector<reals> d_taper;     // the rising one, with each weight twice
    std::vector<values> d_turns;    // the twiddles after the transform across the eighths
    std::vector<uint32_t> d_places; // in d_parts of every fourth input, with its digits reversed
    std::vector<sample> d_twiddles; // of the passes of radix 4, in the order that they run
    std::vector<values> d_parts;
    std::vector<reals> d_pairs;
    size_t d_first_radix;
    float d_window_sum;
};

} // namespace gr::rfsei
