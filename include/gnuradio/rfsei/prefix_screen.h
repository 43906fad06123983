// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/series.h>

namespace gr::rfsei
{

struct prefix_scores {
    float normal, extended;
};

// Screens samples of any rate for the cyclic prefixes of 3GPP's OFDM, in one pass.
//
// Products one symbol's body apart are folded over a millisecond. A timing scores what its prefixes
// have in common over how much they differ, which is exponential with mean 1 in noise. Returns the
// best timing's score. The spacing is 15 kHz times `multiple`.
prefix_scores screen_prefixes(series samples, double rate, size_t multiple);

} // namespace gr::rfsei
