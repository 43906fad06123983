// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/correlator.h>

namespace gr::rfsei
{

// Returns the indices of up to `limit` peaks above the threshold, best first, among `rows` rows of
// `lags` scores. Those of one row are over `spacing` lags apart.
std::vector<size_t>
peaks(const float* scores, size_t rows, size_t lags, float threshold, size_t spacing, size_t limit);

// Searches at 0 Hz, and returns the lags of the peaks.
std::vector<size_t> best_lags(const correlator& waveforms,
                              const sample* samples,
                              size_t count,
                              float threshold,
                              size_t spacing,
                              size_t limit = SIZE_MAX);

} // namespace gr::rfsei
