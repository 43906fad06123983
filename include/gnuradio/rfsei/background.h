// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/planes.h>

namespace gr::rfsei::detector
{

// What the band looks like without its bursts, and without any signal at all, as power per bin.
class background
{
public:
    // Energy that never pauses for `row_frames` is steady. The floor of the `last` epoch, if there
    // is one, stands for as long as the quiet level differs only by chance.
    background(const epoch& cells, size_t row_frames, const background* last);

    // Returns a band's power in each whole row.
    levels course(span bins) const;

    size_t frames;         // that were not zeros
    span padding = {0, 0}; // frames of zeros before and after those
    levels mean;
    levels recurring;    // the mean without its loudest moment, so without a burst that came once
    levels quiet;        // between bursts, so with the steady carriers
    levels quiet_frames; // how many frames that is the mean of
    levels floor;        // noise alone

private:
    plane rows() const { return {d_powers.data(), d_rows, mean.size(), d_tall}; }
    void drop_zeros();
    void find_recurring();
    void find_quiet();
    void fit_floor(const background* last);

    std::vector<float> d_powers; // means over `d_tall` frames each; the last row may be a part
    size_t d_tall, d_rows;
    levels d_fitted_to; // the averages that the floor was fitted to
};

} // namespace gr::rfsei::detector
