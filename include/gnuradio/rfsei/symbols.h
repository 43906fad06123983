// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <cstdint>
#include <vector>

namespace gr::rfsei
{

struct ofdm_format {
    size_t size;      // of the transform
    double lead;      // samples by which a window opens before the symbol's body
    double frequency; // of subcarrier 0 in cycles per sample, with zero phase at the first sample
    double shift;     // of every subcarrier in spacings, with zero phase at each body
};

// Writes grid[symbol][subcarrier] for the symbols whose bodies start at those samples, which need
// not be whole. The transform is unitary. Samples outside the input count as zeros.
void demodulate(const sample* samples,
                size_t count,
                const ofdm_format& format,
                const std::vector<double>& bodies,
                const std::vector<int64_t>& subcarriers,
                sample* grid);

// Takes out of the samples the symbols that demodulate() would read as that grid. Each starts the
// format's lead before its body, so that should be the whole prefix.
void subtract(sample* samples,
              size_t count,
              const ofdm_format& format,
              const std::vector<double>& bodies,
              const std::vector<int64_t>& subcarriers,
              const sample* grid);

// Writes powers[row][bin], from the lowest frequency up. Each row sums the spectra of `frames`
// windows of `size` samples, which follow one another. Samples outside the input count as zeros.
void frame_powers(
    const sample* samples, size_t count, size_t size, size_t frames, size_t rows, float* powers);

// Adds x[n + lag] * conj(x[n]) to sums[n % period].
void fold_products(const sample* samples, size_t count, size_t lag, size_t period, sample* sums);

} // namespace gr::rfsei
