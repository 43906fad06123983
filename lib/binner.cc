// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/binner.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::rfsei
{
namespace
{

// The DC estimate forgets over this many frames: a notch far narrower than a bin.
constexpr size_t dc_memory = 512;
constexpr double loudest = 1e30;

using eight = unaligned_floats;

// Of each eight samples, the one that each lane takes: the order that needs fewest shuffles.
constexpr per_lane<size_t> taken = {0, 1, 4, 5, 2, 3, 6, 7};

RFSEI_FUSED void
apply_window(const sample* in, sample dc, const reals* window, lane_fft& out, copier& shared)
{
    copier copying = shared; // a local one stays in registers
    const eight* from = reinterpret_cast<const eight*>(in);
    values* to = out.out();
    const uint32_t* places = out.places();
    for (size_t first = 0, size = out.size(); first < size; first += 4) {
#pragma GCC unroll 4
        for (size_t n = first; n < first + 4; n++) {
            floats real, imag;
            shuffle<0, 2, 8, 10, 4, 6, 12, 14>(floats(from[2 * n]), floats(from[2 * n + 1]), real);
            shuffle<1, 3, 9, 11, 5, 7, 13, 15>(floats(from[2 * n]), floats(from[2 * n + 1]), imag);
            to[places[n]] = values{real - dc.real(), imag - dc.imag()} * window[n];
        }
        copying.step();
    }
    shared = copying;
}

// Writes the powers of the four-point transform of a, b, c and d.
RFSEI_INLINED void four_powers(
    const values& a, const values& b, const values& c, const values& d, float* out, size_t stride)
{
    const values even = a + c, odd = b + d, direct = a - c, turned = times_minus_j(b - d);
    // The upper half comes first, which puts 0 Hz in the middle.
    *reinterpret_cast<eight*>(out) = power(even - odd).value;
    *reinterpret_cast<eight*>(out + stride) = power(direct - turned).value;
    *reinterpret_cast<eight*>(out + 2 * stride) = power(even + odd).value;
    *reinterpret_cast<eight*>(out + 3 * stride) = power(direct + turned).value;
}

RFSEI_FUSED void
join_lanes(const values* parts, const values* twiddles, size_t size, float* powers, copier& shared)
{
    copier copying = shared;
    for (size_t first = 0; first < size; first += lanes) {
        floats real[lanes], imag[lanes];
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; i++) {
            const values turned = parts[first + i] * twiddles[first + i];
            real[i] = turned.real;
            imag[i] = turned.imag;
        }
        transpose(real);
        copying.step();
        transpose(imag);
        values sums[4], differences[4];
#pragma GCC unroll 4
        for (size_t n = 0; n < 4; n++) {
            const size_t low = taken[n], high = taken[n + 4];
            sums[n] = {real[low] + real[high], imag[low] + imag[high]};
            differences[n] = {real[low] - real[high], imag[low] - imag[high]};
        }
        constexpr float root = M_SQRT1_2;
        four_powers(sums[0], sums[1], sums[2], sums[3], powers + first, 2 * size);
        four_powers(differences[0],
                    (differences[1] + times_minus_j(differences[1])) * root,
                    times_minus_j(differences[2]),
                    (times_minus_j(differences[3]) - differences[3]) * root,
                    powers + first + size,
                    2 * size);
        copying.step();
    }
    shared = copying;
}

// The sums of neighbouring pairs in a and then b. Within each half of a vector that is one
// instruction, and the compiler finds no such route from a plain loop.
#define PAIR_SUMS(a, b)                                                                            \
    (__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +                                    \
     __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15))

RFSEI_VECTORISED void add_to_cells(const float* spectrum,
                                   size_t size,
                                   float* __restrict brief,
                                   float* __restrict square,
                                   float* __restrict narrow)
{
    for (size_t bin = 0; bin < size; bin += 32) {
        const eight* powers = reinterpret_cast<const eight*>(spectrum + bin);
        for (int i = 0; i < 4; i++)
            reinterpret_cast<eight*>(narrow + bin)[i] += powers[i];
        const eight first = PAIR_SUMS(powers[0], powers[1]),
                    second = PAIR_SUMS(powers[2], powers[3]);
        const eight mixed = PAIR_SUMS(first, second);
        const eight quads = __builtin_shufflevector(mixed, mixed, 0, 4, 1, 5, 2, 6, 3, 7);
        *reinterpret_cast<eight*>(square + bin / 4) += quads;
        const eight pairs = PAIR_SUMS(quads, quads), sixteens = PAIR_SUMS(pairs, pairs);
        brief[bin / 16] = sixteens[0];
        brief[bin / 16 + 1] = sixteens[4];
    }
}

} // namespace

binner::binner(size_t size, size_t hop)
    : d_fft(size / lanes), d_hop(hop), d_window(size / lanes), d_powers(size)
{
    require(size % (lanes * lanes) == 0, "the FFT size must be a multiple of 64");
    require(hop >= 1 && hop <= size, "the hop must be from 1 to the FFT size");
    std::vector<double> tukey(size, 1);
    for (size_t i = 0, taper = size / 4; i < taper; i++)
        tukey[i] = tukey[size - 1 - i] = std::pow(std::sin(M_PI / 2 * (i + 0.5) / taper), 2);
    const double norm =
        std::sqrt(std::inner_product(tukey.begin(), tukey.end(), tukey.begin(), 0.));
    d_window_sum = std::accumulate(tukey.begin(), tukey.end(), 0.) / norm;
    for (size_t n = 0; n < d_fft.size(); n++) {
        for (size_t lane = 0; lane < lanes; lane++)
            d_window[n].value[lane] = tukey[lanes * n + taken[lane]] / norm;
        d_twiddles.push_back(phasors([&](size_t lane) { return -double(n * taken[lane]) / size; }));
    }
}

size_t binner::frames_after(size_t count) const
{
    const size_t total = d_pending.size() + count;
    return total < size() ? 0 : (total - size()) / hop() + 1;
}

void binner::push(
    const sample* samples, size_t count, sample* copy, const planes& out, size_t frame)
{
    copier copying(samples, count, copy);
    // Only the frames that begin in earlier samples need a copy to be contiguous.
    const size_t carried = d_pending.size(), end = frame + frames_after(count);
    d_pending.insert(d_pending.end(), samples, samples + std::min(count, size()));
    size_t start = 0;
    for (; frame < end; frame++, start += hop())
        bin_frame(
            start < carried ? &d_pending[start] : samples + (start - carried), copying, out, frame);
    copying.finish();

    if (start >= carried) {
        d_pending.assign(samples + (start - carried), samples + count);
    } else {
        d_pending.resize(carried);
        d_pending.erase(d_pending.begin(), d_pending.begin() + start);
        d_pending.insert(d_pending.end(), samples, samples + count);
    }
}

void binner::bin_frame(const sample* samples, copier& copying, const planes& out, size_t frame)
{
    float* brief = out.brief + frame * (size() / 16);
    float* square = out.square + frame / 4 * (size() / 4);
    float* narrow = out.narrow + frame / 16 * size();
    if (frame % 4 == 0)
        std::fill_n(square, size() / 4, 0);
    if (frame % 16 == 0)
        std::fill_n(narrow, size(), 0);

    // The very first frame is transformed twice: once to learn the offset, and once without it.
    for (int pass = d_dc_frames ? 1 : 2; pass > 0; pass--) {
        apply_window(samples, dc(), d_window.data(), d_fft, copying);
        d_fft.execute();
        std::complex<double> middle = 0;
        for (size_t lane = 0; lane < lanes; lane++)
            middle += sample(d_fft.out()->real[lane], d_fft.out()->imag[lane]);
        if (!(std::norm(middle) < loudest)) { // one NaN or absurd value reaches every bin
            std::fill_n(brief, size() / 16, 0);
            return;
        }
        d_dc_frames = std::min(d_dc_frames + 1, dc_memory);
        d_dc += middle / (d_window_sum * d_dc_frames);
    }
    join_lanes(d_fft.out(), d_twiddles.data(), d_fft.size(), d_powers.data(), copying);
    add_to_cells(d_powers.data(), size(), brief, square, narrow);
}

} // namespace gr::rfsei
