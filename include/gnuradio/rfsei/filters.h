// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <vector>

// The stages of a resampler. None has a delay, and frequencies are in cycles per input sample.
namespace gr::rfsei
{

// Samples that are read with `dc` taken off, and with zeros before and after them.
struct filter_input {
    const sample* samples;
    size_t count;
    sample dc = 0;
};

// Shifts `frequency` to 0 Hz, and keeps every `factor`-th sample after a short filter. The factor
// is a power of two from 4 to 64. The response is flat, and aliases are 80 dB down, within
// `decimated_band` of the new rate on each side.
constexpr double decimated_band = 0.1875;
void decimate(filter_input in, size_t factor, double frequency, sample* out, size_t count);

// Shifts `frequency` to 0 Hz, filters and resamples. Blocks of `block_in` samples become blocks of
// gains.size() samples. `gains` is the filter, in FFT order at the output rate. An eighth of a
// block is discarded at each end, so both sizes are multiples of 8.
void overlap_save(filter_input in,
                  size_t block_in,
                  const std::vector<float>& gains,
                  double frequency,
                  sample* out,
                  size_t count);

// Writes the samples at 0, step, 2 step... of a signal that fills at most half of its band.
void interpolate(const sample* in, size_t in_count, double step, sample* out, size_t count);

} // namespace gr::rfsei
