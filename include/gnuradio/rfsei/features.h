// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/series.h>

#include <array>

// What the standards CNN sees. docs/cnn.md says what each part is for.
namespace gr::rfsei::features
{

constexpr size_t points = 128, steps = 512;
using row = std::array<float, points>;
using track = std::array<float, steps>;

// Of consecutive samples from the signal's start.
struct window_rows {
    row spectrum, spectrum_peaks, squared_spectrum;
    row lags, wifi_lags, cellular_lags, preamble_lags;
    row envelope_cycles, envelope_symbol_rates, turn_cycles, turn_symbol_rates;
    row amplitudes, frequencies;
};

// Lines at whole kilohertz, in the envelope and in the products that cyclic prefixes make coherent.
struct subframe_rows {
    row amplitude, power, prefix_15k, prefix_30k;
};

// What each half symbol of a cellular signal is like. It is 0 after the samples' end.
struct timeline {
    track level, peakiness;
    std::array<track, 3> combs;
};

// Whether a radio frame later is in view, and how alike it is, as pilots and sync signals make it.
struct next_frame {
    float is_in_view, likeness;
};

// The 64 microseconds around the signal's start, where a packet has its preamble.
struct start_rows {
    row turns, repeats;
    float advertising_1m, advertising_2m;
};

// The network's input. Stored models depend on this order, and on how each value is worked out.
// Anything new goes at the end, so that earlier models read the same values as ever.
struct all {
    window_rows window;
    row levels;
    subframe_rows subframe;
    timeline tracks;
    float bandwidth, fill, duration, window_length;
    next_frame frame;
    start_rows start;
};

constexpr size_t size = sizeof(all) / sizeof(float);

// Replaces powers, which `scale` brings near 1, by their finite logarithms.
inline void take_decades(row& powers, float scale)
{
    take_logs(powers.data(), points, scale, 1e-5f, M_LOG10E);
}

// These three fill in what is zero to begin with.
void describe_start(series samples, size_t start, double rate, start_rows& rows);
void describe_subframes(series samples, double rate, subframe_rows& rows);
void describe_timeline(series samples, double rate, timeline& tracks);
void describe_window(series samples, double rate, double fill, window_rows& rows);
next_frame compare_next_frame(series samples, size_t count, double rate);

// Writes `size` finite values, whatever the samples. Their scale does not matter.
void extract(series samples, double rate, double bandwidth_hz, float* out);

} // namespace gr::rfsei::features
