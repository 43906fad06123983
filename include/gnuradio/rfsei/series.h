// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lanes.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace gr::rfsei
{

// Samples that someone else owns.
struct series {
    const sample* data;
    size_t size;

    template <typename Array> static series of(const Array& all)
    {
        return {all.data(), size_t(all.size())};
    }

    series first(size_t count) const { return {data, std::min(size, count)}; }
    series from(size_t start) const
    {
        return {data + std::min(start, size), size - std::min(start, size)};
    }
};

// Powers have the order of their bits, and a maximum of integers vectorises. None gives 0.
RFSEI_INLINED float greatest(const float* powers, size_t count)
{
    int32_t most_bits = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        std::memcpy(&bits, powers + i, sizeof(bits));
        most_bits = std::max(most_bits, bits);
    }
    float most;
    std::memcpy(&most, &most_bits, sizeof(most));
    return most;
}

// Returns the place of the first of the greatest powers.
size_t strongest(const float* powers, size_t count);

// Rounds a count of samples up, to at least 1 and short of overflow.
size_t whole_samples(double count);

// Returns the power of two, from 256 up, that holds that many samples.
size_t transform_size(size_t count);

// Pads or cuts the samples to `size`. The result lasts until this thread's next one of that size.
const sample* spectrum(series samples, size_t size);

// Returns the squared magnitudes of that spectrum.
std::vector<float> power_spectrum(series samples, size_t size);

// Replaces each value by factor * ln(scale * value + floor).
void take_logs(float* values, size_t count, float scale, float floor, float factor);

// Writes the middles of `count` equal shares of the values, in rising order.
void quantiles(const std::vector<float>& values, size_t count, float* out);

} // namespace gr::rfsei
