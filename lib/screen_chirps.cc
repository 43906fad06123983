// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/screening.h>
#include <gnuradio/rfsei/spectrogram.h>

#include <algorithm>
#include <cstring>

// A band is scaled to a fixed energy, which every pass of its transform keeps. So 16 bits hold each
// value, and twice as many fit in a vector: each lane has an even bin and an odd one.
namespace gr::rfsei
{
namespace
{

using shorts = int16_t __attribute__((vector_size(sizeof(floats))));
using pairs = int32_t __attribute__((vector_size(sizeof(floats))));

constexpr size_t most_periods = 16;
constexpr float largest = 32000; // of any value or sum, with room for rounding

struct alignas(sizeof(shorts)) level {
    shorts value;
};

struct alignas(2 * sizeof(shorts)) fixed {
    shorts real, imag;
};

// Returns a * b / 2^16. Compilers know this loop as one instruction, unless they unroll it first.
RFSEI_INLINED level product(const shorts& a, const shorts& b)
{
    int16_t left[2 * lanes], right[2 * lanes];
    std::memcpy(left, &a, sizeof(a));
    std::memcpy(right, &b, sizeof(b));
#pragma GCC unroll 1
    for (size_t i = 0; i < 2 * lanes; i++)
        left[i] = left[i] * right[i] >> 16;
    level out;
    std::memcpy(&out, left, sizeof(out));
    return out;
}

RFSEI_INLINED fixed operator*(const fixed& a, const fixed& b)
{
    return {product(a.real, b.real).value - product(a.imag, b.imag).value,
            product(a.real, b.imag).value + product(a.imag, b.real).value};
}

RFSEI_INLINED level inner(const fixed& a, const fixed& b)
{
    return {product(a.real, b.real).value + product(a.imag, b.imag).value};
}

// Returns the factor that multiplies by half of that value.
fixed halving(sample value)
{
    const auto part = [](float x) { return int16_t(std::lrint(x * INT16_MAX)); };
    return {shorts{} + part(value.real()), shorts{} + part(value.imag())};
}

// Writes the transform of four values at every `stride` of `out`.
RFSEI_INLINED void
butterfly(const fixed& a, const fixed& b, const fixed& c, const fixed& d, fixed* out, size_t stride)
{
    const fixed even{a.real + c.real, a.imag + c.imag}, odd{b.real + d.real, b.imag + d.imag};
    const fixed direct{a.real - c.real, a.imag - c.imag}, turned{b.imag - d.imag, d.real - b.real};
    out[0] = {even.real + odd.real, even.imag + odd.imag};
    out[stride] = {direct.real + turned.real, direct.imag + turned.imag};
    out[2 * stride] = {even.real - odd.real, even.imag - odd.imag};
    out[3 * stride] = {direct.real - turned.real, direct.imag - turned.imag};
}

// Joins each four transforms of `part` points into one.
template <size_t part> RFSEI_INLINED void join(fixed* data, const fixed* roots)
{
    for (size_t k = 0; k < part; k++)
        for (fixed* x = data + k; x < data + chirp_band; x += 4 * part) {
            const size_t root = k * chirp_band / (4 * part);
            butterfly({x[0].real >> 1, x[0].imag >> 1},
                      x[part] * roots[root],
                      x[2 * part] * roots[2 * root],
                      x[3 * part] * roots[3 * root],
                      x,
                      part);
        }
}

// Writes a band's even and odd bins, each scaled to that magnitude in all.
RFSEI_FUSED void quantise(const values* bins, float magnitude, fixed* __restrict band)
{
    reals even = {floats{} + 1e-20f}, odd = even;
    for (size_t i = 0; i < 2 * chirp_band; i += 2) {
        even.value += power(bins[i]).value;
        odd.value += power(bins[i + 1]).value;
    }
    even = {inverse_root(even).value * magnitude}, odd = {inverse_root(odd).value * magnitude};
    for (size_t i = 0; i < chirp_band; i++) {
        const values low = bins[2 * i] * even, high = bins[2 * i + 1] * odd;
        band[i].real = shorts(__builtin_convertvector(high.real, pairs) << 16 |
                              (__builtin_convertvector(low.real, pairs) & 0xffff));
        band[i].imag = shorts(__builtin_convertvector(high.imag, pairs) << 16 |
                              (__builtin_convertvector(low.imag, pairs) & 0xffff));
    }
}

// Writes the strongest tone of bands[period] times the chirp, summed over periods.
RFSEI_FUSED void strongest_tone(
    const fixed* bands, size_t periods, const fixed* chirp, const fixed* roots, reals& best)
{
    level powers[chirp_band] = {}, products[chirp_band] = {}; // of each bin with the one below
    for (const fixed* x = bands; periods--; x += chirp_band) {
        fixed tones[chirp_band];
        for (size_t n = 0; n < 16; n++)
            butterfly(x[n] * chirp[n],
                      x[n + 16] * chirp[n + 16],
                      x[n + 32] * chirp[n + 32],
                      x[n + 48] * chirp[n + 48],
                      tones + n % 4 * 16 + n / 4 * 4,
                      1);
        join<4>(tones, roots);
        join<16>(tones, roots);
        fixed below = {tones[chirp_band - 1].real, tones[chirp_band - 1].imag};
        for (size_t k = 0; k < chirp_band; k++) {
            const fixed tone = {tones[k].real, tones[k].imag};
            powers[k].value += inner(tone, tone).value;
            products[k].value += inner(tone, below).value;
            below = tone;
        }
    }
    shorts most = {}, below = powers[chirp_band - 1].value;
    for (size_t k = 0; k < chirp_band; below = powers[k++].value) {
        // A tone halfway between two bins has opposite signs in them.
        const shorts on = powers[k].value, between = ((on + below) >> 1) - products[k].value;
        const shorts larger = on > between ? on : between;
        most = larger > most ? larger : most;
    }
    const pairs even = pairs(most) & 0xffff, odd = pairs(most) >> 16;
    best.value = __builtin_convertvector(even > odd ? even : odd, floats);
}

} // namespace

void screen_chirps(const sample* samples,
                   size_t count,
                   const window_plan& plan,
                   const std::vector<sample>& chirps,
                   float* scores,
                   int32_t* winners)
{
    require(!chirps.empty() && chirps.size() % chirp_band == 0, "a chirp must have 64 values");
    require(plan.periods >= 1 && plan.periods <= most_periods && plan.bands <= plan.size,
            "there must be 1 to 16 periods, and no more bands than bins");
    std::vector<fixed> conjugates, roots;
    for (const sample value : chirps)
        conjugates.push_back(halving(std::conj(value)));
    for (size_t k = 0; k < chirp_band; k++)
        roots.push_back(halving(phasor(-double(k) / chirp_band)));
    const float magnitude = std::min<float>(std::sqrt(largest / plan.periods * 65536), largest);
    const float unit = magnitude * magnitude / 65536; // the power of a band's whole energy

    whitened_spectrogram spectrogram(samples, count, plan.window, plan.size);
    const size_t pitch = (plan.bands + 1) * chirp_band;
    std::vector<values> spectra(plan.periods * pitch);
    std::vector<fixed> bands(plan.periods * chirp_band);
    std::fill_n(scores, plan.steps * plan.bands, -1);
    for (size_t step = 0; step < plan.steps; step += lanes) {
        size_t periods = 0;
        for (; periods < plan.periods && spectrogram.holds(plan.start(periods, step)); periods++)
            spectrogram.take(plan.start(periods, step),
                             plan.step,
                             plan.first_bin,
                             pitch,
                             &spectra[periods * pitch]);
        for (size_t band = 0; band < plan.bands; band++) {
            for (size_t period = 0; period < periods; period++)
                quantise(&spectra[period * pitch + band * chirp_band],
                         magnitude,
                         &bands[period * chirp_band]);
            for (size_t chirp = 0; chirp * chirp_band < chirps.size(); chirp++) {
                reals best;
                strongest_tone(
                    bands.data(), periods, &conjugates[chirp * chirp_band], roots.data(), best);
                for (size_t lane = 0; lane < std::min(lanes, plan.steps - step); lane++)
                    if (const size_t at = (step + lane) * plan.bands + band;
                        best.value[lane] / unit > scores[at])
                        scores[at] = best.value[lane] / unit, winners[at] = chirp;
            }
        }
    }
}

} // namespace gr::rfsei
