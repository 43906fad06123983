// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <vector>

// The outline of an SS/PBCH block in a spectrogram: a narrow symbol, then three wide ones.
//
// A cell of the picture is 16 subcarriers wide and 0.47 of a symbol long, and sums 8 powers.
namespace gr::rfsei::ssb
{

constexpr size_t outline_rows = 8, outline_columns = 15; // cells

struct picture {
    size_t rows, columns;
    std::vector<float> values;

    picture(size_t rows, size_t columns) : rows(rows), columns(columns), values(rows * columns) {}
    float* operator[](size_t row) { return values.data() + row * columns; }
};

// Returns `columns` cells of each row, from a first one on. A cell is that many rows and bins of
// powers[row][bin].
picture pool(const float* powers,
             size_t rows,
             size_t bins,
             size_t cell_rows,
             size_t cell_bins,
             size_t first,
             size_t columns);

// Folds the periods together, and scores each place of a block's first row and column, in
// deviations of the noise.
picture outline_scores(picture cells, size_t period_rows);

} // namespace gr::rfsei::ssb
