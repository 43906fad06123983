// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/anchors.h>

namespace gr::rfsei
{

constexpr double gap_share = 0.25; // a fade leaves a gap this narrow, beside the wider part
constexpr double depth = 100;      // a signal's width is measured 20 dB below its peak

// Returns the signals among the anchors of a spectrum, given its power above the background.
// Skirts and sidelobes are cut off, and the pieces of a faded signal are joined.
std::vector<span> separate(const double* excess, const char* anchors, int count);

// Says whether a part is far above what lies on both sides of it, as no sidelobe or ripple is.
bool stands_out(const double* levels, int count, span part);

} // namespace gr::rfsei
