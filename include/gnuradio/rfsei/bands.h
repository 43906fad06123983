// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/background.h>
#include <gnuradio/rfsei/rarity.h>

namespace gr::rfsei::detector
{

// Finds the bands that are in use over a whole epoch. Spans count bins.
class bands
{
public:
    // The background must outlive this. `chance` is that of a false carrier in the epoch.
    bands(const background& over, double chance);

    const background& over() const { return d_over; }

    // The bands that stay above the noise floor also between bursts.
    const std::vector<span>& steady() const { return d_carriers; }
    // Those whose mean is far above it.
    const std::vector<span>& loud() const { return d_loud; }
    // Those whose mean is raised at all. A false one costs time, but gives no record.
    std::vector<span> active() const;

    // These ask for half the margin, so that a track near the threshold does not flicker.
    bool is_steady(span bins) const;
    bool is_active(span bins) const;

    // Says whether a band's power is steady although that of its bins is not, as with wide FM.
    bool is_swinging(span bins) const;

private:
    std::vector<span> raised_parts() const;
    bool is_carrier(span bins, const rarity& false_alarm) const;

    const background& d_over;
    levels d_steady, d_active; // over the floor
    std::vector<span> d_carriers, d_loud;
};

} // namespace gr::rfsei::detector
