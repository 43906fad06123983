// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/matrix.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

constexpr size_t per_vector = lanes / 2; // samples

size_t checked_parts(size_t rows, size_t columns)
{
    require(std::max(rows, columns) <= 1 << 24, "a matrix has at most 2^24 rows and columns");
    return 2 * (rows * columns + 2 * per_vector);
}

// Writes that many vectors of row * b, from a column on.
template <size_t vectors>
RFSEI_INLINED void multiply_part(const sample* row, const matrix& b, size_t column, sample* out)
{
    floats direct[vectors] = {}, crossed[vectors] = {};
    for (size_t k = 0; k < b.rows(); k++)
        for (size_t i = 0; i < vectors; i++) {
            const floats parts = reinterpret_cast<const unaligned_floats*>(b[k] + column)[i];
            direct[i] += parts * row[k].real();
            crossed[i] += parts * row[k].imag();
        }
    for (size_t i = 0; i < vectors; i++) {
        floats turned;
        shuffle<9, 0, 11, 2, 13, 4, 15, 6>(crossed[i], -crossed[i], turned);
        reinterpret_cast<unaligned_floats*>(out + column)[i] = direct[i] + turned;
    }
}

// What spills over the end of a row is overwritten by the next.
RFSEI_FUSED void multiply(const matrix& a, const matrix& b, matrix& out)
{
    for (size_t row = 0; row < a.rows(); row++) {
        size_t column = 0;
        for (; column + 2 * per_vector < b.columns(); column += 4 * per_vector)
            multiply_part<4>(a[row], b, column, out[row]);
        if (column < b.columns())
            multiply_part<2>(a[row], b, column, out[row]);
    }
}

RFSEI_FUSED void add_inner(const sample* a, const sample* b, size_t count, float* __restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += a[i].real() * b[i].real() + a[i].imag() * b[i].imag();
}

RFSEI_FUSED void clear_column(matrix& both, size_t pivot)
{
    const size_t count = both.columns();
    sample* own = both[pivot];
    const float scale = 1 / own[pivot].real();
    for (size_t i = 0; i < count; i++)
        own[i] *= scale;
    for (size_t row = 0; row < both.rows(); row++) {
        sample* other = both[row];
        const sample factor = other[pivot];
        for (size_t i = pivot / lanes * lanes; row != pivot && i < count; i++)
            other[i] -= own[i] * factor;
    }
}

} // namespace

matrix::matrix(size_t rows, size_t columns)
    : d_rows(rows), d_columns(columns), d_parts(checked_parts(rows, columns))
{
}

matrix matrix::transposed() const
{
    return {d_columns, d_rows, [&](size_t i, size_t k) { return (*this)[k][i]; }};
}

matrix matrix::adjoint() const
{
    return {d_columns, d_rows, [&](size_t i, size_t k) { return std::conj((*this)[k][i]); }};
}

double matrix::mean_power() const
{
    return energy(data(), size()) / std::max<size_t>(size(), 1);
}

matrix operator*(const matrix& a, const matrix& b)
{
    require(a.columns() == b.rows(), "a product's inner sizes must agree");
    matrix out(a.rows(), b.columns());
    multiply(a, b, out);
    return out;
}

std::vector<float> product_powers(const matrix& a, const matrix& b)
{
    // With many rows, the way by their covariance is shorter.
    const bool is_tall = a.rows() > a.columns();
    const matrix product = is_tall ? a.adjoint() * a * b : a * b, &other = is_tall ? b : product;
    std::vector<float> powers(b.columns());
    for (size_t row = 0; row < product.rows(); row++)
        add_inner(product[row], other[row], powers.size(), powers.data());
    return powers;
}

void eliminate(matrix& both)
{
    for (size_t pivot = 0; pivot < both.rows(); pivot++)
        clear_column(both, pivot);
}

} // namespace gr::rfsei
