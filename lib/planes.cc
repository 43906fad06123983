// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/planes.h>

namespace gr::rfsei::detector
{
namespace
{

RFSEI_FUSED void add_rows(const plane& from,
                          const float* __restrict scales,
                          float cap,
                          size_t cell_rows,
                          float* __restrict sums)
{
    for (size_t first = 0; first < from.rows; first += cell_rows, sums += from.columns) {
        const plane cells = from.part(first, cell_rows);
        for (size_t column = 0; column < from.columns; column += lanes) {
            const floats scale = *reinterpret_cast<const unaligned_floats*>(scales + column);
            floats sum = {};
            for (size_t row = 0; row < cells.rows; row++) {
                const floats level =
                    *reinterpret_cast<const unaligned_floats*>(cells.row(row) + column) * scale;
                sum += level < cap ? level : cap;
            }
            *reinterpret_cast<unaligned_floats*>(sums + column) = sum;
        }
    }
}

RFSEI_FUSED void add_pairs(float* sums, size_t pairs)
{
#pragma GCC ivdep
    for (size_t i = 0; i < pairs; i++)
        sums[i] = sums[2 * i] + sums[2 * i + 1];
}

RFSEI_FUSED void add_capped(const float* row, size_t count, double* sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += std::min(loudest_power, row[i]);
}

RFSEI_FUSED double scaled_sum(const float* row, const float* scales, size_t count)
{
    per_lane<double> sums{};
    const auto add = [&](size_t first, size_t used) __attribute__((always_inline)) {
        for (size_t i = 0; i < used; i++)
            sums[i] += double(std::min(loudest_power, row[first + i])) * scales[first + i];
    };
    for (size_t first = 0; first + lanes <= count; first += lanes)
        add(first, lanes);
    add(count - count % lanes, count % lanes);
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

} // namespace

void pool(const plane& from,
          const float* scales,
          float cap,
          size_t cell_rows,
          size_t cell_columns,
          std::vector<float>& work)
{
    size_t count = (from.rows + cell_rows - 1) / cell_rows * from.columns;
    work.resize(std::max(work.size(), count));
    add_rows(from, scales, cap, cell_rows, work.data());
    for (; cell_columns > 1; cell_columns /= 2)
        add_pairs(work.data(), count /= 2);
}

levels column_means(const plane& from, const box& bounds)
{
    const auto [top, bottom, left, right] = bounds;
    levels means(right - left);
    for (int row = top; row < bottom; row++)
        add_capped(from.row(row) + left, means.size(), means.data());
    for (double& mean : means)
        mean /= bottom - top;
    return means;
}

levels row_sums(const plane& from, const float* scales, const box& bounds)
{
    const int top = bounds[0], left = bounds[2];
    return tabulate(bounds[1] - top, [&](int row) {
        return scaled_sum(from.row(top + row) + left, scales + left, bounds[3] - left);
    });
}

} // namespace gr::rfsei::detector
