// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/planes.h>
#include <gnuradio/rfsei/rarity.h>

namespace gr::rfsei::detector
{

constexpr double edge_chance = 1e-4; // of noise in a cell at a burst's edge
constexpr double burst_margin = 1.7; // real noise is only this steady
// Keeps a strong burst in a corner of a large cell from claiming all of it.
constexpr float pooling_cap = 2.6;

// Cuts a box of anchors along frequency, then each part along time, into bursts. A box that is too
// weak for that stays whole. `scales` make each column read 1 between bursts.
std::vector<box> cut_bursts(const plane& square,
                            const std::vector<float>& scales,
                            const box& bounds,
                            const rarity& false_alarm);

} // namespace gr::rfsei::detector
