// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/cell_receiver.h>

namespace gr::rfsei
{

// Matches every SSS, in each place that it can have, through the channel that one PSS shows.
class sss_matcher
{
public:
    static constexpr size_t layouts = 4; // FDD and TDD, with either prefix

    struct match {
        size_t layout, half, group; // `half` is that of the frame, in the first period
        float score;                // exponential with mean 1 for each wrong identity
        float turns;                // of phase, from the SSS to the PSS
        size_t path;                // the strongest of the filter's
    };

    // `sequences` is [group][half of the frame][subcarrier].
    sss_matcher(delay_filter filter, std::vector<sample> pss, std::vector<float> sequences);

    // For each period, the grid has the PSS's row, and then the SSS's in each layout.
    match identify(matrix grid) const;

private:
    delay_filter d_filter;
    std::vector<sample> d_pss;
    std::vector<float> d_sequences;
};

// Errors of timing, at 1.92 MS/s.
struct timing_errors {
    double delay; // samples, at time 0
    double drift;
    double frequency_hz;
};

// Measures them by the pilots of ports that share the grid's four symbols in each subframe.
// Their times[subframe][symbol] are in samples.
timing_errors track_pilots(const std::vector<const pilots*>& ports,
                           matrix grid,
                           const std::vector<int64_t>& subframes,
                           const std::vector<std::vector<double>>& times);

} // namespace gr::rfsei
