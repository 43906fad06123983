// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/copier.h>
#include <gnuradio/rfsei/lane_fft.h>

#include <vector>

namespace gr::rfsei
{

// Turns a stream into power spectra, summed into cells of three shapes.
//
// Frames start `hop` apart, under a Tukey window that tapers over a quarter at each end. Bins run
// from the most negative frequency up, and are scaled so that white noise of power 1 reads 1 in
// each. A slow average of the input is removed first, which takes out a receiver's DC offset.
class binner
{
public:
    // Cells of 1 frame by 16 bins, 4 by 4, and 16 by 1, each stored row by row.
    struct planes {
        float* brief;
        float* square;
        float* narrow;
    };

    binner(size_t size, size_t hop);

    size_t size() const { return d_powers.size(); }
    size_t hop() const { return d_hop; }
    sample dc() const { return sample(d_dc); }

    // Makes the next sample the first of a frame.
    void restart() { d_pending.clear(); }

    // How many frames push() would complete with this many more samples.
    size_t frames_after(size_t count) const;

    // Stores the frames that the samples complete, from `frame` on. The planes need room for them.
    // The samples are also written to `copy`, which costs far less here than in a pass of its own.
    void push(const sample* samples, size_t count, sample* copy, const planes& out, size_t frame);

private:
    void bin_frame(const sample* samples, copier& copying, const planes& out, size_t frame);

    // Each lane transforms every eighth sample, and a transform across the lanes joins them.
    lane_fft d_fft;
    size_t d_hop;
    std::vector<reals> d_window;
    std::vector<values> d_twiddles;
    std::vector<float> d_powers;
    std::vector<sample> d_pending;
    double d_window_sum = 0;
    std::complex<double> d_dc = 0;
    size_t d_dc_frames = 0;
};

} // namespace gr::rfsei
