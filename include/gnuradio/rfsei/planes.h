// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/spans.h>

namespace gr::rfsei::detector
{

using box = std::array<int, 4>; // a span of rows, then a span of columns

constexpr size_t cell_area = 16; // frames times bins, in the cells of every plane
constexpr size_t square_side = 4;
constexpr float loudest_power = 1e33; // sums of these stay within single precision

// Summed powers, stored row by row. White noise of power 1 reads `cell_area` in each cell.
struct plane {
    const float* powers;
    size_t rows;
    size_t columns;
    size_t row_frames;

    size_t column_bins() const { return cell_area / row_frames; }
    const float* row(size_t index) const { return powers + index * columns; }
    plane part(size_t first_row, size_t most_rows) const
    {
        return {row(first_row), std::min(most_rows, rows - first_row), columns, row_frames};
    }
};

// What the binner stores: cells of 1 frame by 16 bins, 4 by 4, and 16 by 1.
struct epoch {
    plane brief, square, narrow;

    size_t frames() const { return brief.rows; }
    size_t bins() const { return narrow.columns; }
};

// Multiplies each column by its scale, caps the products, and sums them over cells of several rows
// and columns. Missing rows count as zeros. A cell's width is a power of two. The sums end up at
// the front of `work`, row by row.
void pool(const plane& from,
          const float* scales,
          float cap,
          size_t cell_rows,
          size_t cell_columns,
          std::vector<float>& work);

// The mean of each column of a box, and the sum of each row with its columns scaled.
levels column_means(const plane& from, const box& bounds);
levels row_sums(const plane& from, const float* scales, const box& bounds);

} // namespace gr::rfsei::detector
