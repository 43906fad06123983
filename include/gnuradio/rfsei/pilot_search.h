// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/matrix.h>
#include <gnuradio/rfsei/series.h>

// Measures of a symbol's elements, by which an uplink's base sequences are found.
namespace gr::rfsei
{

constexpr size_t delay_steps = 4; // tried for each element

struct symbol_rows {
    const sample* values;
    size_t count, width;

    series row(size_t index) const { return {values + index * width, width}; }
};

// Returns a Zadoff-Chu sequence whose step in phase falls by `rate` turns with each element.
std::vector<sample> zadoff_chu(size_t length, double rate);

// Returns row[n] * conj(row[n + 1]), which a delay only turns as a whole.
std::vector<sample> steps(series row);

struct tone {
    float score; // its power over the energy of the steps
    double rate;
};

// A Zadoff-Chu sequence's steps are a tone, whatever its place, length and delay. Returns each
// row's strongest.
std::vector<tone> step_tones(const symbol_rows& rows);

struct part {
    size_t first;
    float score;
};

// Finds a row's strongest 12, 18, 24... elements, up to the longest that fit. The score is their
// mean power over that of the stronger flank, which is zero beyond the row's ends.
constexpr size_t flank = 6;
std::vector<part> strongest_parts(series row, size_t longest);

// For each length, finds where the steps best hold a tone of that rate. The score is the power of
// their sum there, over the length.
std::vector<part> best_runs(series row, double rate, const std::vector<size_t>& lengths);

struct delay_match {
    float share;  // of the values' energy that the sequence explains
    double delay; // turns per element
};

delay_match best_delay(const sample* values, series sequence);

// Returns about how many of the values, of unit power, are the sequence through a few paths. Those
// lie within `reach` half steps of the strongest, and each has a price.
float explained(const sample* values, series sequence, size_t reach, float price);

} // namespace gr::rfsei
