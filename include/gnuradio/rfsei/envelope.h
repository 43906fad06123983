// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

namespace gr::rfsei
{

// The steps of a signal in which it is on.
struct time_on {
    size_t first = 0, last = 0, count = 0;
    double power = 0; // their mean
};

// Takes the mean power in each `step` of samples, and its mean over four steps as the envelope. A
// step is on where that exceeds `limit`, and is within `depth` of its mean over all such steps.
time_on find_time_on(const sample* samples, size_t count, size_t step, double limit, double depth);

} // namespace gr::rfsei
