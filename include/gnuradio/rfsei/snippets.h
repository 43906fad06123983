// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/matrix.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/series.h>

namespace gr::rfsei
{

// Returns short stretches of the band around an offset, from those input samples on, as rows of
// `width` samples at the resampler's new rate.
//
// Whatever is much louder than the rest is turned down. Each row has its own phase, and soft ends.
matrix snippets(series samples,
                const std::vector<double>& starts,
                size_t width,
                const resampler& to,
                double offset_hz);

} // namespace gr::rfsei
