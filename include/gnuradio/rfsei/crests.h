// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/planes.h>
#include <gnuradio/rfsei/rarity.h>

namespace gr::rfsei::detector
{

// What is expected in each column of the brief, square and narrow planes.
using plane_levels = std::array<levels, 3>;

// Keeps a carrier's own modulation from passing for bursts. The levels around it are raised until
// the peaks that it reaches in every `row_frames` stay under the limit.
void allow_for_crests(const epoch& cells,
                      span bins,
                      size_t row_frames,
                      const rarity& false_alarm,
                      plane_levels& expected);

} // namespace gr::rfsei::detector
