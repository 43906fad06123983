// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/verdict.h>

namespace gr::rfsei::wifi
{

// Resamples only the stretches of an excerpt that hold packets, once for packets that follow
// closely.
class tuner
{
public:
    // Leaves the outermost subcarriers in the filter's flat part.
    static constexpr double detuning_hz = 250e3;

    struct view {
        std::vector<sample> samples;
        double start_s, stop_s, offset_hz;
    };

    tuner(const excerpt& whole, double rate) : d_excerpt(whole), d_filter(whole.rate, rate) {}

    // Returns samples tuned near `offset_hz`, which cover as much of that time as the excerpt does.
    // They last until the next call.
    const view& at(double start_s, double stop_s, double offset_hz);

private:
    excerpt d_excerpt;
    resampler d_filter;
    std::vector<view> d_views; // the latest last
};

} // namespace gr::rfsei::wifi
