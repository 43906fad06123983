// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/series.h>

namespace gr::rfsei
{

struct activity {
    size_t start, stop;        // without the idle time at both ends
    std::vector<float> levels; // the power in between, relative to its peak
};

// Finds where a signal is on, reading a bounded number of samples.
activity find_activity(series samples);

} // namespace gr::rfsei
