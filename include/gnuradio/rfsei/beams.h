// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <cstdint>

namespace gr::rfsei
{

// The samples of several antennas, one antenna after another.
struct antenna_samples {
    const sample* samples;
    size_t antennas, count;
};

// Writes out[i] = (frames[i * stride] - offset) * scale, for `count` frames.
void pick_antenna(
    const sample* frames, size_t stride, size_t count, sample offset, float scale, sample* out);

// Sine-windowed frames of `size` samples, which overlap by half and begin half a frame before the
// samples do. A cell is `tall` frames by `wide` bins; its columns run up from the lowest frequency.
struct cell_grid {
    size_t size, tall, wide;

    size_t frames(size_t count) const { return (count + size / 2 - 1) / (size / 2) + 1; }
    size_t rows(size_t count) const { return (frames(count) + tall - 1) / tall; }
    size_t columns() const { return size / wide; }
};

// Writes out[row][column][i][j], the sum of x[i] * conj(x[j]) over each cell. White noise of
// power 1 adds 1 to the diagonal for each frame and bin.
void cell_covariances(const antenna_samples& in, const cell_grid& grid, sample* out);

// Writes out[beam][sample]. In each cell, a beam is the sum over the antennas of the samples times
// weights[choices[row][column]][beam][antenna].
void cell_beams(const antenna_samples& in,
                const cell_grid& grid,
                const uint16_t* choices,
                const sample* weights,
                size_t beams,
                sample* out);

} // namespace gr::rfsei
