// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/spans.h>

namespace gr::rfsei::detector
{

constexpr double gap_share = 0.25; // a fade leaves a gap this narrow, beside the wider part
constexpr double depth = 100;      // a signal's width is measured 20 dB below its peak

// Returns the signals among the anchors of a spectrum, given its power above the background.
// Skirts and sidelobes are cut off, and the pieces of a faded signal are joined.
std::vector<span> separate(const levels& excess, const std::vector<char>& anchors);

// Says whether a part is far above what lies on both sides of it, as no sidelobe or ripple is.
bool stands_out(const levels& power, span part);

} // namespace gr::rfsei::detector
