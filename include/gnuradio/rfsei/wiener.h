// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/matrix.h>

#include <cstdint>
#include <vector>

// Channel estimates from known symbols, smoothed as far as the channel itself allows.
namespace gr::rfsei
{

struct gains {
    matrix values;
    double noise; // its power in each value
};

// Filters rows that are sums of the steering's rows, into the same sums of the target's.
//
// The input's own spectrum says which rows are there. So a single path, or a channel that holds
// still, is averaged over everything, and one that varies is followed.
class gain_smoother
{
public:
    gain_smoother(const matrix& steering, const matrix& target);

    // Returns the power along each of the steering's rows.
    std::vector<float> profile(const matrix& rows) const;
    gains smooth(const gains& observed) const;

private:
    matrix d_matching; // the steering's adjoint
    matrix d_both;     // the steering beside the target
    double d_length;   // the mean energy of the steering's rows
};

// Smooths gains across subcarriers. Its matrices have a row for each delay that a path may have.
class delay_filter
{
public:
    // A short span of delays needs few dimensions, onto which `projection` takes the subcarriers.
    // The rest hold only noise, and so measure it.
    delay_filter(const matrix& projection, const matrix& steering, const matrix& target);

    size_t strongest_path(const matrix& observed) const;
    gains smooth(const matrix& observed) const;

private:
    matrix d_projection;
    gain_smoother d_smoother;
};

// Smooths [subframe][subcarrier] from one subframe to the next, over every Doppler shift.
matrix smooth_over_time(const gains& observed, const std::vector<int64_t>& subframes);

// Returns the frequency at which each row turns, given its columns' times. Rows add in power.
double residual_frequency(const matrix& rows, const std::vector<double>& times, double reach);

} // namespace gr::rfsei
