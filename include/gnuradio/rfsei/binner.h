// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/frame_fft.h>

#include <array>
#include <vector>

namespace gr::rfsei
{

// Turns a stream into the spectra of frame_fft, `hop` apart, summed into cells of three shapes.
// A slow average of the input is removed first, which takes out a receiver's DC offset.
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

    size_t size() const { return d_fft.size(); }
    sample dc() const { return sample(d_dc); }

    // How many frames push() would complete with this many more samples.
    size_t frames_after(size_t count) const;

    // Stores the frames that the samples complete, from `frame` on. The planes need room for them.
    // The taller cells are written at every fourth frame. The samples may lie at any address, and
    // are also written to `copy`, which costs far less here than in a pass of its own.
    void push(const void* samples, size_t count, sample* copy, const planes& out, size_t frame);

    // As push(), for pairs of 16-bit I and Q. They are converted in pieces that stay in the cache.
    void push_packed(const int16_t* pairs,
                     size_t count,
                     float full_scale,
                     sample* copy,
                     const planes& out,
                     size_t frame);

    // Stores one last frame that is given whole, and writes the taller cells as far as they go.
    void finish(const sample* samples, const planes& out, size_t frame);

private:
    void bin_frame(const void* samples, copier& copying, const planes& out, size_t frame);
    void follow_dc(std::complex<double> error);
    void store_sums(const planes& out, size_t frame);

    frame_fft d_fft;
    size_t d_hop;
    std::vector<reals> d_sums; // of each bin, over at most four frames
    std::vector<char> d_pending;
    std::complex<double> d_dc = 0;
    size_t d_dc_frames = 0;
    std::array<double, 2> d_dc_errors{}; // their powers, in the last two frames
};

} // namespace gr::rfsei
