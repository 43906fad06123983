// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/spans.h>

namespace gr::rfsei::detector
{

constexpr int floor_groups = 128; // the floor is fitted to this many averages across the band

// Returns each bin's noise, given those averages over some frames. It stretches a string under the
// spectrum in dB, which spans any carrier and follows any slope, and then allows for curves.
levels noise_floor(const levels& averages, int bins, double frames);

} // namespace gr::rfsei::detector
