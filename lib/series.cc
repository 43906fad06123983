// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/series.h>

#include <volk/volk.h>

#include <algorithm>
#include <map>

namespace gr::rfsei
{
namespace
{

using lane_numbers = int32_t __attribute__((vector_size(sizeof(floats))));

RFSEI_INLINED void order(floats& low, floats& high)
{
    const floats a = low, b = high;
    low = a < b ? a : b, high = b < a ? a : b;
}

// Orders each lane of `a` with the lane of `b` whose number differs in the bits of `flip`.
template <int flip> RFSEI_INLINED void order_across(floats& a, floats& b)
{
    const auto flipped = [](const floats& from, floats& to) __attribute__((always_inline)) {
        shuffle<flip, 1 ^ flip, 2 ^ flip, 3 ^ flip, 4 ^ flip, 5 ^ flip, 6 ^ flip, 7 ^ flip>(
            from, from, to);
    };
    const lane_numbers lane = {0, 1, 2, 3, 4, 5, 6, 7}, is_first = lane < (lane ^ flip);
    floats low = a, high;
    flipped(b, high);
    order(low, high);
    flipped(is_first ? high : low, b);
    a = is_first ? low : high;
}

RFSEI_INLINED void order_rows(reals* rows, size_t count, size_t widest_gap)
{
    for (size_t gap = widest_gap; gap; gap /= 2)
        for (size_t pair = 0; pair < count / 2; pair++) {
            reals* low = rows + pair + (pair & -gap);
            order(low->value, low[gap].value);
        }
}

// Joins sorted runs of `width` lanes in pairs.
template <int width> RFSEI_INLINED void merge_lanes(reals* rows, size_t count)
{
    for (size_t row = 0; row < count / 2; row++)
        order_across<2 * width - 1>(rows[row].value, rows[count - 1 - row].value);
    for (reals* row = rows; row < rows + count; row++) {
        if (width > 2)
            order_across<2>(row->value, row->value);
        if (width > 1)
            order_across<1>(row->value, row->value);
    }
    order_rows(rows, count, count / 2);
}

// A bitonic sort, down one lane after another, so that few of its steps cross between lanes.
RFSEI_VECTORISED void sort_lanes(reals* rows, size_t count)
{
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t pair = 0; pair < count / 2; pair++) {
            const size_t low = pair + (pair & -run);
            order(rows[low].value, rows[low ^ (2 * run - 1)].value);
        }
        order_rows(rows, count, run / 2);
    }
    merge_lanes<1>(rows, count);
    merge_lanes<2>(rows, count);
    merge_lanes<4>(rows, count);
}

} // namespace

RFSEI_VECTORISED size_t strongest(const float* powers, size_t count)
{
    constexpr size_t block = 64;
    size_t best = 0;
    float most = 0;
    for (size_t first = 0; first < count; first += block)
        if (const float own = greatest(powers + first, std::min(block, count - first)); own > most)
            most = own, best = first;
    return std::max_element(powers + best, powers + std::min(best + block, count)) - powers;
}

size_t whole_samples(double count)
{
    return count > 1 ? std::ceil(std::min(count, 1e15)) : 1;
}

size_t transform_size(size_t count)
{
    size_t size = 256;
    while (size < count)
        size *= 2;
    return size;
}

const sample* spectrum(series samples, size_t size)
{
    thread_local std::map<size_t, fft> transforms;
    fft& forward = transforms.try_emplace(size, size, fft::forward).first->second;
    forward.load(samples.data, samples.size, 0);
    forward.execute();
    return forward.out();
}

std::vector<float> power_spectrum(series samples, size_t size)
{
    std::vector<float> powers(size);
    volk_32fc_magnitude_squared_32f(powers.data(), spectrum(samples, size), size);
    return powers;
}

void take_logs(float* values, size_t count, float scale, float floor, float factor)
{
    for (size_t i = 0; i < count; i++)
        values[i] = scale * values[i] + floor;
    volk_32f_log2_32f_u(values, values, count);
    for (size_t i = 0; i < count; i++)
        values[i] *= factor * float(M_LN2);
}

void quantiles(const std::vector<float>& values, size_t count, float* out)
{
    require(!values.empty(), "quantiles need at least one value");
    std::vector<reals> rows(transform_size(values.size()) / lanes, {floats{} + INFINITY});
    std::copy(values.begin(), values.end(), reinterpret_cast<float*>(rows.data()));
    sort_lanes(rows.data(), rows.size());
    for (size_t share = 0; share < count; share++) {
        const size_t rank = (2 * share + 1) * values.size() / (2 * count);
        out[share] = rows[rank % rows.size()].value[rank / rows.size()];
    }
}

} // namespace gr::rfsei
