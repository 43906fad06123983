// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/matrix.h>
#include <gnuradio/rfsei/series.h>

#include <vector>

// Tones and pulses that are far stronger than the cell under them.
namespace gr::rfsei
{

// Returns the value that this share of them stay below, between its neighbours as NumPy has it.
float quantile(std::vector<float> values, double share);

// Returns the bins that hold a tone, in a transform of that size. The passband, as a share of the
// rate, gives the usual level.
std::vector<size_t> find_tones(series samples, size_t size, double passband);

// Weights each row of grid[symbol][subcarrier] that is far above the usual power by its
// reliability. That power is a quantile of the rows that set the `standard`, or else of all.
void turn_down_pulses(matrix& grid, double share, const std::vector<size_t>& standard = {});

} // namespace gr::rfsei
