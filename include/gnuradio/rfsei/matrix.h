// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <vector>

namespace gr::rfsei
{

// Samples in rows. They are so few that a call of BLAS would cost more than their arithmetic.
class matrix
{
public:
    explicit matrix(size_t rows = 0, size_t columns = 0);

    template <typename Element>
    matrix(size_t rows, size_t columns, Element element) : matrix(rows, columns)
    {
        for (size_t row = 0; row < rows; row++)
            for (size_t column = 0; column < columns; column++)
                (*this)[row][column] = element(row, column);
    }

    size_t rows() const { return d_rows; }
    size_t columns() const { return d_columns; }
    size_t size() const { return d_rows * d_columns; }

    sample* data() { return reinterpret_cast<sample*>(d_parts.data()); }
    const sample* data() const { return reinterpret_cast<const sample*>(d_parts.data()); }
    sample* operator[](size_t row) { return data() + row * d_columns; }
    const sample* operator[](size_t row) const { return data() + row * d_columns; }

    matrix transposed() const;
    matrix adjoint() const;
    double mean_power() const;

private:
    size_t d_rows, d_columns;
    std::vector<float> d_parts; // with room for vectors to reach past the last row
};

matrix operator*(const matrix& a, const matrix& b);

// Returns the sum of the squared magnitudes in each column of a * b.
std::vector<float> product_powers(const matrix& a, const matrix& b);

// Turns [A B] into [I A^-1 B]. A must be positive definite, which needs no pivoting.
void eliminate(matrix& both);

} // namespace gr::rfsei
