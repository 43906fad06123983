// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/frame_fft.h>

#include <cmath>

namespace gr::rfsei
{
namespace
{

// Four samples as they lie in memory.
struct interleaved {
    floats value;
};

RFSEI_INLINED interleaved operator+(const interleaved& a, const interleaved& b)
{
    return {a.value + b.value};
}

RFSEI_INLINED interleaved operator-(const interleaved& a, const interleaved& b)
{
    return {a.value - b.value};
}

RFSEI_INLINED interleaved operator*(const interleaved& a, float b)
{
    return {a.value * b};
}

RFSEI_INLINED interleaved times_minus_j(const interleaved& a)
{
    floats swapped;
    shuffle<1, 0, 3, 2, 5, 4, 7, 6>(a.value, a.value, swapped);
    return {swapped * floats{1, -1, 1, -1, 1, -1, 1, -1}};
}

// Writes the transform of a, b, c and d at every `stride` of `out`.
template <typename T>
RFSEI_INLINED void
four_points(const T& a, const T& b, const T& c, const T& d, T* out, size_t stride)
{
    const T even = a + c, odd = b + d, direct = a - c, turned = times_minus_j(b - d);
    out[0] = even + odd;
    out[2 * stride] = even - odd;
    out[stride] = direct + turned;
    out[3 * stride] = direct - turned;
}

// `input(n)` is called once for each n.
template <typename T, typename Input> RFSEI_INLINED void eight_points(Input input, T* out)
{
    T sums[4], differences[4];
#pragma GCC unroll 8
    for (size_t n = 0; n < 4; n++) {
        const T early = input(n), late = input(n + 4);
        sums[n] = early + late;
        differences[n] = early - late;
    }
    four_points(sums[0], sums[1], sums[2], sums[3], out, 2);
    constexpr float root = M_SQRT1_2;
    const T across = differences[1] - differences[3];
    const T along = times_minus_j(differences[1] + differences[3]);
    const T turned = times_minus_j(differences[2]);
    const T first = differences[0] + across * root, second = differences[0] - across * root;
    const T third = turned + along * root, fourth = turned - along * root;
    out[1] = first + third;
    out[7] = first - third;
    out[5] = second + fourth;
    out[3] = second - fourth;
}

// Transforms the windowed frame across its eighths, which leaves `count` values in each lane.
RFSEI_FUSED void split_frame(const char* samples,
                             sample dc,
                             const reals* taper,
                             const uint32_t* places,
                             const values* turns,
                             size_t count,
                             values* out,
                             copier& shared)
{
    copier copying = shared; // a local one stays in registers
    floats offset;
    shuffle<0, 1, 0, 1, 0, 1, 0, 1>(floats{dc.real(), dc.imag()}, floats{}, offset);
    const size_t eighth = count / 4, quarter = count / 4; // in vectors of samples, and of `out`
    for (size_t i = 0; i < eighth; i++) {
        interleaved bins[lanes];
        eight_points(
            [&](size_t n) __attribute__((always_inline)) {
                floats value;
                std::memcpy(&value, samples + (n * eighth + i) * sizeof(floats), sizeof(floats));
                value -= offset;
                const floats rising = taper[n % 2 * eighth + i].value;
                return interleaved{n < 2 ? value * rising : n < 6 ? value : value - value * rising};
            },
            bins);
        floats rows[lanes];
#pragma GCC unroll 8
        for (size_t n = 0; n < lanes; n++)
            rows[n] = bins[n].value;
        transpose(rows);
#pragma GCC unroll 8
        for (size_t n = 0; n < 4; n++)
            out[n * quarter + places[i]] = values{rows[2 * n], rows[2 * n + 1]} * turns[4 * i + n];
        copying.step();
    }
    shared = copying;
}

// Joins one bin from each of four transforms of `part` points.
RFSEI_INLINED void
join(const values* parts, size_t part, const sample* twiddles, values* out, size_t stride)
{
    four_points<values>({parts[0].real, parts[0].imag},
                        parts[part] * twiddles[0],
                        parts[2 * part] * twiddles[1],
                        parts[3 * part] * twiddles[2],
                        out,
                        stride);
}

// Transforms each quarter of the data.
RFSEI_FUSED void transform_quarters(
    values* data, size_t count, size_t first_radix, const sample* twiddles, copier& shared)
{
    copier copying = shared;
    for (values* x = data; x != data + count; x += first_radix) {
        const auto input = [&](size_t n) __attribute__((always_inline)) {
            return values{x[n].real, x[n].imag};
        };
        if (first_radix == 8)
            eight_points(input, x);
        else
            four_points(input(0), input(1), input(2), input(3), x, 1);
        copying.step();
    }
    for (size_t part = first_radix; part < count / 4; twiddles += 3 * part, part *= 4)
        for (values* x = data; x != data + count; x += 4 * part)
            for (size_t k = 0; k < part; k++) {
                join(x + k, part, twiddles + 3 * k, x + k, part);
                copying.step();
            }
    shared = copying;
}

// Finishes the transform, and sums its powers. `pairs` is room for those of 16 bins in a vector.
RFSEI_FUSED void join_quarters(const values* parts,
                               size_t part,
                               const sample* twiddles,
                               reals* sums,
                               reals* pairs,
                               float* coarse,
                               copier& shared)
{
    copier copying = shared;
    for (size_t k = 0; k < part; k += 2) {
        floats both[4];
#pragma GCC unroll 8
        for (size_t next = 0; next < 2; next++) {
            values bins[4];
            join(parts + k + next, part, twiddles + 3 * (k + next), bins, 1);
#pragma GCC unroll 8
            for (size_t n = 0; n < 4; n++) {
                // The upper half comes first, which puts 0 Hz in the middle.
                const floats level = power(bins[n ^ 2]).value;
                sums[n * part + k + next].value += level;
                both[n] = next ? both[n] + level : level;
            }
            copying.step();
        }
#pragma GCC unroll 8
        for (size_t n = 0; n < 4; n++)
            pairs[(n * part + k) / 2].value = both[n];
        copying.step();
    }
    shared = copying;
    for (size_t first = 0; first < 2 * part; first += lanes) {
        floats early, late, low, high;
        sum_fours(pairs + first, early);
        sum_fours(pairs + first + 4, late);
        shuffle<0, 1, 2, 3, 8, 9, 10, 11>(early, late, low);
        shuffle<4, 5, 6, 7, 12, 13, 14, 15>(early, late, high);
        *reinterpret_cast<unaligned_floats*>(coarse + first) = low + high;
    }
}

} // namespace

frame_fft::frame_fft(size_t size)
{
    require(size >= 128 && size <= 1 << 20 && !(size & (size - 1)),
            "the FFT size must be a power of two from 128 to 2^20");
    const size_t count = size / lanes;
    d_parts.resize(count);
    d_pairs.resize(count / 2);
    d_taper.resize(size / 4 / 4);
    for (size_t i = 0; i < size / 2; i++)
        d_taper[i / lanes].value[i % lanes] =
            std::pow(std::sin(M_PI * (i / 2 + 0.5) * 2 / size), 2);
    // The window's mean is 3/4, and its mean square 11/16.
    const double norm = std::sqrt(size * 11.0 / 16);
    d_window_sum = size * 0.75 / norm;
    for (size_t n = 0; n < count; n++)
        d_turns.push_back(phasors([&](size_t lane) { return -double(n * lane) / size; }) *
                          float(1 / norm));

    d_first_radix = count % 3 == 2 ? 8 : 4; // an odd power of two, or an even one
    for (size_t part = d_first_radix; part < count; part *= 4)
        for (size_t k = 0; k < part; k++)
            for (size_t n = 1; n < 4; n++)
                d_twiddles.push_back(phasor(-double(k * n) / (4 * part)));
    for (size_t index = 0; index < count / 4; index++) {
        size_t place = 0, rest = index;
        for (size_t part = count / 16; part >= d_first_radix; part /= 4, rest /= 4)
            place += rest % 4 * part;
        d_places.push_back(place + rest);
    }
}

sample frame_fft::begin(const void* samples, sample dc, copier& copying)
{
    const size_t count = d_parts.size();
    split_frame(static_cast<const char*>(samples),
                dc,
                d_taper.data(),
                d_places.data(),
                d_turns.data(),
                count,
                d_parts.data(),
                copying);
    transform_quarters(d_parts.data(), count, d_first_radix, d_twiddles.data(), copying);
    sample middle = 0;
    for (size_t first = 0; first < count; first += count / 4)
        middle += sample(d_parts[first].real[0], d_parts[first].imag[0]);
    return middle / d_window_sum;
}

void frame_fft::end(reals* sums, float* coarse, copier& copying)
{
    const size_t part = d_parts.size() / 4;
    const sample* twiddles = &d_twiddles[d_twiddles.size() - 3 * part];
    join_quarters(d_parts.data(), part, twiddles, sums, d_pairs.data(), coarse, copying);
}

} // namespace gr::rfsei
