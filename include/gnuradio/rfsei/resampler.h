// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <cstdint>
#include <vector>

namespace gr::rfsei
{

// Moves a band to 0 Hz, filters it and changes its rate, with no delay. Threads may share one.
//
// The response is flat over the bandwidth, at most 90% of the lower rate, and falls to nothing over
// a quarter of that width or by the lower rate's edge. At an unchanged rate, a band wider than that
// is only shifted. Making one costs a few microseconds.
class resampler
{
public:
    static constexpr double widest_passband = 0.9;

    // A bandwidth of 0 is the widest.
    resampler(double rate, double new_rate, double bandwidth_hz = 0);

    double rate() const { return d_rate; }
    double new_rate() const { return d_new_rate; }
    size_t length(size_t count) const; // of the output
    size_t batch() const; // input samples that are filtered at once; fewer cost as much

    // Writes length(count) samples, the n-th of which lies at n / new_rate. The shift has zero
    // phase at the first sample. `dc` is taken off the input, and zeros are assumed around it.
    void write(const sample* in, size_t count, double offset_hz, sample dc, sample* out) const;
    std::vector<sample> operator()(const sample* in, size_t count, double offset_hz) const;

private:
    void design(uint64_t up, uint64_t down, double edge, double stop);

    // There are up to three kinds of stage, in this order.
    double d_rate, d_new_rate;
    std::vector<size_t> d_factors; // of short filters that lower the rate far
    size_t d_block_in = 0;         // of the sharp filter, which works by overlap-save
    std::vector<float> d_gains;    // in each bin of its output block
    double d_step = 1;             // of an interpolator, where the ratio of rates is awkward
};

// Multiplies by exp(j 2 pi frequency n), without the phase drift of a single-precision oscillator.
void rotate(const sample* in, size_t count, double frequency, sample* out, sample dc = 0);

} // namespace gr::rfsei
