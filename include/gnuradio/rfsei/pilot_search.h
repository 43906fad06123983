// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/series.h>

namespace gr::rfsei
{

struct symbol_rows {
    const sample* values;
    size_t count, width;

    const sample* row(size_t index) const { return values + index * width; }
};

// Transforms each row's products of neighbours, row[n] * conj(row[n + 1]), at that size. Writes the
// strongest bin, and its power over the products' energy.
void step_tones(const symbol_rows& rows, size_t size, float* scores, int64_t* bins);

// Writes where each row's strongest `length` elements start, and their mean power over that of the
// stronger flank. A flank is zero beyond the row's ends.
void strongest_parts(
    const symbol_rows& rows, size_t length, size_t flank, float* rises, int64_t* firsts);

// For each length, writes where the products of neighbours best hold a tone of that rate, and the
// power of their sum there over the length.
void best_runs(
    series row, double rate, const std::vector<size_t>& lengths, float* scores, int64_t* firsts);

// Returns about how many of the values, of unit power, are the sequence through a few paths. Those
// lie within `reach` half steps of the strongest, and each has a price.
float explained(const sample* values, series sequence, size_t reach, float price);

} // namespace gr::rfsei
