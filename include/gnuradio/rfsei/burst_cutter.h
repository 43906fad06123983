// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/anchors.h>

namespace gr::rfsei
{

// Returns the multiple of its true level that noise, averaged over a cell, exceeds as rarely as a
// Gaussian does that many standard deviations.
double exceeded(double frames, double bins, double deviations);

// Cuts a box of anchors along frequency, then each part along time, into bursts. A box that is too
// weak for that stays whole.
struct burst_cutter {
    plane square;            // cells of 4 frames by 4 bins
    float loudest;           // powers are capped here
    double burst_deviations; // that a part must reach
    double edge_deviations;  // and each of its cells
    double margin;           // the least that counts as raised, however long it is averaged
    double pooling_cap;      // of a cell's share in its neighbours' mean

    std::vector<box> cut(const box& bounds) const;

private:
    std::vector<char> raised(const std::vector<double>& ratios, double frames, double bins) const;
};

} // namespace gr::rfsei
