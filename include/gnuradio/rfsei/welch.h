// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <vector>

namespace gr::rfsei
{

// Returns the mean power spectrum, from the most negative frequency up, of `count` frames that
// start `spacing` apart. They are under a Hann window, and white noise of power 1 reads 1 in each
// bin.
std::vector<double> welch(const sample* samples, size_t size, size_t spacing, size_t count);

} // namespace gr::rfsei
