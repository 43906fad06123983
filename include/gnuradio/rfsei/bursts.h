// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/background.h>

namespace gr::rfsei::detector
{

// What is known to be in the band, and so is no burst.
struct known_signals {
    bool has_carriers;
    std::vector<span> crested;                   // carriers whose peaks are to be measured
    std::vector<std::pair<span, double>> masked; // bands in which a power per bin is expected
};

struct burst {
    span frames; // whole rows of the square plane
    span bins;
    double level; // mean power per bin, above the quiet level
    double noise; // per bin
};

// Returns what stands out of the background for part of an epoch, largest first. `chance` is that
// of a false burst in each frame.
std::vector<burst> find_bursts(const epoch& cells,
                               const background& over,
                               const known_signals& known,
                               size_t row_frames,
                               double chance);

} // namespace gr::rfsei::detector
