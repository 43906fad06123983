// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/pilot_search.h>
#include <gnuradio/rfsei/resampler.h>

#include <volk/volk.h>

#include <algorithm>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr double tiny = 1e-30;

RFSEI_VECTORISED void
sum_runs(const float* values, size_t length, size_t count, float* __restrict sums)
{
    std::copy_n(values, count, sums);
    for (size_t later = 1; later < length; later++)
        for (size_t first = 0; first < count; first++)
            sums[first] += values[first + later];
}

RFSEI_VECTORISED void
square_gaps(const sample* totals, size_t gap, size_t count, float* __restrict out)
{
    for (size_t first = 0; first < count; first++)
        out[first] = std::norm(totals[first + gap] - totals[first]);
}

} // namespace

void step_tones(const symbol_rows& rows, size_t size, float* scores, int64_t* bins)
{
    require(rows.width >= 1 && size >= rows.width - 1, "the transform must hold a row's products");
    fft forward(size, fft::forward);
    volk::vector<float> powers(size);
    for (size_t index = 0; index < rows.count; index++) {
        const sample* row = rows.row(index);
        volk_32fc_x2_multiply_conjugate_32fc(forward.in(), row, row + 1, rows.width - 1);
        const double total = energy(forward.in(), rows.width - 1);
        forward.execute();
        volk_32fc_magnitude_squared_32f(powers.data(), forward.out(), size);
        bins[index] = strongest(powers.data(), size);
        scores[index] = powers[bins[index]] / (total + tiny);
    }
}

void strongest_parts(
    const symbol_rows& rows, size_t length, size_t flank, float* rises, int64_t* firsts)
{
    require(length >= 1 && length <= rows.width && flank >= 1, "a part must fit in a row");
    volk::vector<float> powers(rows.width), sums(rows.width - length + 1);
    for (size_t index = 0; index < rows.count; index++) {
        const sample* row = rows.row(index);
        volk_32fc_magnitude_squared_32f(powers.data(), row, rows.width);
        sum_runs(powers.data(), length, sums.size(), sums.data());
        const size_t first = strongest(sums.data(), sums.size()), stop = first + length;
        const size_t below = std::min(flank, first), above = std::min(flank, rows.width - stop);
        const double beside =
            std::max(energy(row + first - below, below), energy(row + stop, above));
        rises[index] = sums[first] / length / (beside / flank + tiny);
        firsts[index] = first;
    }
}

void best_runs(
    series row, double rate, const std::vector<size_t>& lengths, float* scores, int64_t* firsts)
{
    require(row.size >= 2, "a row needs two elements");
    std::vector<sample> steps(row.size - 1), totals(row.size);
    volk_32fc_x2_multiply_conjugate_32fc(steps.data(), row.data, row.data + 1, steps.size());
    rotate(steps.data(), steps.size(), -rate, totals.data() + 1);
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    std::vector<float> powers(row.size);
    for (const size_t length : lengths) {
        require(length >= 1 && length <= row.size, "a run must fit in the row");
        square_gaps(totals.data(), length - 1, row.size - length + 1, powers.data());
        *firsts = strongest(powers.data(), row.size - length + 1);
        *scores++ = powers[*firsts++] / length;
    }
}

float explained(const sample* values, series sequence, size_t reach, float price)
{
    const size_t size = 2 * sequence.size;
    require(reach < sequence.size, "the paths must lie within one turn");
    std::vector<float> powers(size);
    fft forward(size, fft::forward);
    volk_32fc_x2_multiply_conjugate_32fc(forward.in(), values, sequence.data, sequence.size);
    forward.execute();
    volk_32fc_magnitude_squared_32f(powers.data(), forward.out(), size);
    const size_t middle = size + strongest(powers.data(), size);
    float sum = 0;
    for (size_t path = middle - reach; path <= middle + reach; path++)
        sum += std::max(powers[path % size] / sequence.size - price, 0.0f);
    return sum / 2;
}

} // namespace gr::rfsei
