// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <array>
#include <cmath>

// As RFSEI_VECTORISED, with fused multiplication and addition where the compiler can select it.
#if defined(__x86_64__) && defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && __GNUC__ >= 12
#define RFSEI_FUSED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define RFSEI_FUSED RFSEI_VECTORISED
#endif

// Inlined code takes its caller's instruction set.
#define RFSEI_INLINED [[gnu::always_inline]] inline

namespace gr::rfsei
{

// Eight problems of one shape are worked side by side, one in each lane of a vector.
constexpr size_t lanes = 8;
template <typename T> using per_lane = std::array<T, lanes>;
using floats = float __attribute__((vector_size(lanes * sizeof(float))));

// Without AVX a bare vector is aligned less strictly, so whatever is stored is one of these.
struct alignas(sizeof(floats)) reals {
    floats value;
};

struct alignas(2 * sizeof(floats)) values {
    floats real, imag;
};

// Eight floats in a row, anywhere in memory.
typedef floats unaligned_floats __attribute__((aligned(alignof(float)), may_alias));

RFSEI_INLINED values operator+(const values& a, const values& b)
{
    return {a.real + b.real, a.imag + b.imag};
}

RFSEI_INLINED values operator-(const values& a, const values& b)
{
    return {a.real - b.real, a.imag - b.imag};
}

RFSEI_INLINED values operator*(const values& a, const values& b)
{
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

RFSEI_INLINED values operator*(const values& a, const sample& b)
{
    return {a.real * b.real() - a.imag * b.imag(), a.real * b.imag() + a.imag * b.real()};
}

RFSEI_INLINED values operator*(const values& a, const reals& b)
{
    return {a.real * b.value, a.imag * b.value};
}

RFSEI_INLINED values operator*(const values& a, float b)
{
    return {a.real * b, a.imag * b};
}

RFSEI_INLINED values times_minus_j(const values& a)
{
    return {a.imag, -a.real};
}

RFSEI_INLINED reals power(const values& a)
{
    return {a.real * a.real + a.imag * a.imag};
}

RFSEI_INLINED reals inverse_root(const reals& a)
{
    reals root;
    for (size_t lane = 0; lane < lanes; lane++)
        root.value[lane] = std::sqrt(a.value[lane]);
    return {1 / root.value};
}

inline sample phasor(double turns)
{
    return std::polar<float>(1, 2 * M_PI * (turns - std::round(turns)));
}

// Returns exp(j 2 pi turns(lane)).
template <typename Turns> values phasors(Turns turns)
{
    values result;
    for (size_t lane = 0; lane < lanes; lane++) {
        const sample value = phasor(turns(lane));
        result.real[lane] = value.real();
        result.imag[lane] = value.imag();
    }
    return result;
}

// Picks from the lanes of `a`, and then of `b`.
template <int... picks> RFSEI_INLINED void shuffle(const floats& a, const floats& b, floats& out)
{
#ifdef __clang__
    out = __builtin_shufflevector(a, b, picks...);
#else
    out = __builtin_shuffle(a, b, decltype(a < b){picks...});
#endif
}

// Swaps rows and lanes, by shuffles that each have an instruction.
RFSEI_INLINED void transpose(floats (&rows)[lanes])
{
    floats pairs[lanes], fours[lanes];
    for (size_t i = 0; i < lanes; i += 2) {
        shuffle<0, 8, 1, 9, 4, 12, 5, 13>(rows[i], rows[i + 1], pairs[i]);
        shuffle<2, 10, 3, 11, 6, 14, 7, 15>(rows[i], rows[i + 1], pairs[i + 1]);
    }
    for (size_t i = 0; i < lanes; i += 2) {
        const size_t from = i - i % 4 / 2;
        shuffle<0, 1, 8, 9, 4, 5, 12, 13>(pairs[from], pairs[from + 2], fours[i]);
        shuffle<2, 3, 10, 11, 6, 7, 14, 15>(pairs[from], pairs[from + 2], fours[i + 1]);
    }
    for (size_t i = 0; i < lanes / 2; i++) {
        shuffle<0, 1, 2, 3, 8, 9, 10, 11>(fours[i], fours[i + 4], rows[i]);
        shuffle<4, 5, 6, 7, 12, 13, 14, 15>(fours[i], fours[i + 4], rows[i + 4]);
    }
}

void add_powers(const values* bins, size_t count, reals* sums);

// Writes `count` floats of each of the first `used` lanes, in rows that are `pitch` floats apart.
// An array of `values` is twice as many floats, and its rows come out as samples.
void unpack(const void* vectors, size_t count, size_t used, size_t pitch, void* rows);

// Writes `count` floats of one lane after another, but no more than `most` in all.
void unpack_run(const void* vectors, size_t count, size_t most, void* run);

} // namespace gr::rfsei
