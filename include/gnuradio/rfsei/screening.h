// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <cstdint>
#include <vector>

namespace gr::rfsei
{

// Windows at even steps through one period of a signal, and the same in later periods; and the
// bands of their spectra that are screened, which go round the circle of bins.
struct window_plan {
    size_t window; // samples
    size_t size;   // of the transform
    double step;   // samples
    size_t steps;  // in a period
    size_t periods;
    size_t first_bin;
    size_t bands;

    double start(size_t period, size_t index) const { return (period * steps + index) * step; }
};

constexpr size_t chirp_band = 64; // subcarriers, and bins from one band to the next

// Screens a whole band for an OFDM symbol that holds a Zadoff-Chu sequence.
//
// Divided by the sequence, such a symbol is a tone across its subcarriers, whatever its delay and
// by however many subcarriers it is off. So one short transform tests every delay and frequency
// of a band. The plan's bins are half a subcarrier apart. `chirps` has rows of chirp_band values of
// magnitude 1. Writes scores[step][band], the strongest tone's share of the band's energy summed
// over periods, and in winners[step][band] its chirp.
void screen_chirps(const sample* samples,
                   size_t count,
                   const window_plan& plan,
                   const std::vector<sample>& chirps,
                   float* scores,
                   int32_t* winners);

constexpr size_t repeat_symbols = 11;
constexpr size_t repeat_group = 2;   // bins from one band to the next
constexpr size_t repeat_groups = 3;  // in a band
constexpr size_t repeat_phases = 24; // tried for the turn from one symbol to the next

// Screens a whole band for a narrow symbol that is repeated with the signs of a cover.
//
// The plan's transform and steps are half a symbol. Writes scores[step][band], the share of the
// band's energy that repeats, which is near 0 in noise, and in phases[step][band] the turn that
// fits best.
void screen_repeats(const sample* samples,
                    size_t count,
                    const window_plan& plan,
                    const std::vector<float>& cover,
                    float* scores,
                    int32_t* phases);

} // namespace gr::rfsei
