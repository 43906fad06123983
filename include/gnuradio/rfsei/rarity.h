// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

namespace gr::rfsei::detector
{

// How far the mean power of Gaussian noise strays, with some chance.
class rarity
{
public:
    explicit rarity(double chance);

    // Returns the multiple of its true level that noise, averaged over a cell, exceeds that rarely.
    double limit(double frames, double bins) const;

private:
    double d_deviations; // of a Gaussian that is as rare
};

} // namespace gr::rfsei::detector
