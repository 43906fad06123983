// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/filters.h>
#include <gnuradio/rfsei/lane_fft.h>

#include <algorithm>
#include <cmath>

namespace gr::rfsei
{
namespace
{

constexpr size_t decimator_span = 8;    // of its taps, in output samples
constexpr double decimator_taper = 7.9; // as Kaiser's beta
constexpr size_t together = lanes / 2;  // samples in a vector, and outputs that are summed at once
constexpr size_t interpolator_phases = 4096; // equal parts of the way from one sample to the next

double sinc(double x)
{
    return x == 0 ? 1 : std::sin(M_PI * x) / (M_PI * x);
}

// Returns a low-pass filter of unit gain whose middle tap is the first of its second half.
std::vector<double> decimator_taps(size_t factor)
{
    std::vector<double> taps(decimator_span * factor);
    const size_t half = taps.size() / 2;
    double sum = taps[half] = 1;
    for (size_t n = 1; n < half; n++) {
        const double place = double(n) / half;
        const double window = std::exp(decimator_taper * (std::sqrt(1 - place * place) - 1));
        sum += 2 * (taps[half - n] = taps[half + n] = window * sinc(double(n) / factor));
    }
    for (double& tap : taps)
        tap /= sum;
    return taps;
}

// Writes four outputs for each of `groups`. Every tap is there twice, for both parts of a sample.
RFSEI_FUSED void sum_taps(const sample* in,
                          const std::vector<values>& taps,
                          size_t factor,
                          sample bias,
                          sample* out,
                          size_t groups)
{
    const floats signs = {-1, 1, -1, 1, -1, 1, -1, 1};
    floats biases;
    shuffle<0, 1, 0, 1, 0, 1, 0, 1>(floats{bias.real(), bias.imag()}, signs, biases);
    for (; groups--; in += together * factor, out += together) {
        floats direct[together] = {}, crossed[together] = {};
        const sample* from = in;
        for (const values& tap : taps) {
#pragma GCC unroll 4
            for (size_t n = 0; n < together; n++) {
                const floats next = *reinterpret_cast<const unaligned_floats*>(from + n * factor);
                direct[n] += next * tap.real;
                crossed[n] += next * tap.imag;
            }
            from += together;
        }
        floats a, b;
#pragma GCC unroll 4
        for (size_t n = 0; n < together; n++) {
            shuffle<1, 0, 3, 2, 5, 4, 7, 6>(crossed[n], crossed[n], a);
            direct[n] += a * signs;
        }
#pragma GCC unroll 2
        for (size_t n = 0; n < together; n += 2) {
            shuffle<0, 1, 8, 9, 4, 5, 12, 13>(direct[n], direct[n + 1], a);
            shuffle<2, 3, 10, 11, 6, 7, 14, 15>(direct[n], direct[n + 1], b);
            direct[n] = a + b;
        }
        shuffle<0, 1, 2, 3, 8, 9, 10, 11>(direct[0], direct[2], a);
        shuffle<4, 5, 6, 7, 12, 13, 14, 15>(direct[0], direct[2], b);
        *reinterpret_cast<unaligned_floats*>(out) = a + b - biases;
    }
}

// Puts the offset in place of the zeros around the input, so that one bin holds all of it.
void pad_with_dc(filter_input in, const per_lane<ptrdiff_t>& starts, lane_fft& loaded)
{
    const ptrdiff_t size = loaded.size(), count = in.count;
    for (size_t lane = 0; lane < lanes && starts[lane] < count; lane++) {
        const auto pad = [&](ptrdiff_t first, ptrdiff_t end) {
            for (ptrdiff_t n = first; n < end; n++) {
                loaded.in(n).real[lane] = in.dc.real();
                loaded.in(n).imag[lane] = in.dc.imag();
            }
        };
        pad(0, -starts[lane]);
        pad(count - starts[lane], size);
    }
}

// Moves the bins around `centre` into the inverse transform, through the filter.
RFSEI_FUSED void take_bins(lane_fft& forward, size_t centre, const float* gains, lane_fft& inverse)
{
    const size_t from = forward.size(), to = inverse.size(), half = std::min(from, to) / 2;
    if (to > from)
        std::fill_n(inverse.out(), to, values{});
    const values* bins = forward.out();
    for (size_t i = 0, bin = (centre + from - half) % from; i < 2 * half; i++) {
        const size_t place = i < half ? to - half + i : i - half;
        inverse.inverse_in(place) = bins[bin] * gains[place];
        bin = bin + 1 < from ? bin + 1 : 0;
    }
}

RFSEI_FUSED void turn(values* blocks, const sample* ramp, const values& phases, size_t count)
{
    const values first = {phases.real, phases.imag};
    for (size_t i = 0; i < count; i++)
        blocks[i] = blocks[i] * (first * ramp[i]);
}

// Returns, for each phase, the least-squares weights of the eight samples around it.
std::vector<reals> interpolator_taps()
{
    // The normal equations, with a right-hand side for each phase, by Gauss-Jordan elimination.
    std::vector<std::vector<double>> rows(lanes);
    for (size_t tap = 0; tap < lanes; tap++) {
        for (size_t other = 0; other < lanes; other++)
            rows[tap].push_back(sinc((double(tap) - other) / 2));
        for (size_t phase = 0; phase < interpolator_phases; phase++)
            rows[tap].push_back(sinc((tap - 3.0 - (phase + 0.5) / interpolator_phases) / 2));
    }
    for (size_t pivot = 0; pivot < lanes; pivot++)
        for (size_t row = 0; row < lanes; row++) {
            const double share = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (size_t column = 0; column < rows[row].size(); column++)
                rows[row][column] -= share * rows[pivot][column];
        }
    std::vector<reals> taps(interpolator_phases);
    for (size_t phase = 0; phase < interpolator_phases; phase++)
        for (size_t tap = 0; tap < lanes; tap++)
            taps[phase].value[tap] = rows[tap][lanes + phase] / rows[tap][tap];
    return taps;
}

RFSEI_FUSED void
weigh_neighbours(const sample* padded, const reals* taps, double step, sample* out, size_t count)
{
    for (ptrdiff_t n = 0; n < ptrdiff_t(count); n++) {
        const ptrdiff_t whole = n * step, phase = (n * step - whole) * interpolator_phases;
        const unaligned_floats* near = reinterpret_cast<const unaligned_floats*>(padded + whole);
        const floats row = taps[std::clamp<ptrdiff_t>(phase, 0, interpolator_phases - 1)].value;
        floats early, late;
        shuffle<0, 0, 1, 1, 2, 2, 3, 3>(row, row, early);
        shuffle<4, 4, 5, 5, 6, 6, 7, 7>(row, row, late);
        const floats sums = near[0] * early + near[1] * late;
        out[n] = {sums[0] + sums[2] + sums[4] + sums[6], sums[1] + sums[3] + sums[5] + sums[7]};
    }
}

} // namespace

std::vector<sample> phase_ramp(double frequency, size_t count)
{
    std::vector<sample> ramp(count);
    const auto step = std::polar(1.0, 2 * M_PI * frequency);
    std::complex<double> value = 1;
    for (auto& entry : ramp) {
        entry = sample(value);
        value *= step;
    }
    return ramp;
}

void decimate(filter_input in, size_t factor, double frequency, sample* out, size_t count)
{
    const auto low_pass = decimator_taps(factor);
    const size_t half = low_pass.size() / 2;
    const auto ramp = phase_ramp(-frequency, low_pass.size());
    std::vector<values> taps(low_pass.size() / together);
    sample bias = 0;
    for (size_t n = 0; n < low_pass.size(); n++) {
        const sample tap = ramp[n] * std::conj(ramp[half]) * float(low_pass[n]);
        for (const size_t lane : {n % together * 2, n % together * 2 + 1}) {
            taps[n / together].real[lane] = tap.real();
            taps[n / together].imag[lane] = tap.imag();
        }
        bias += tap * in.dc;
    }

    const size_t stride = together * factor;
    std::vector<sample> edge(low_pass.size() + stride);
    for (size_t done = 0; done < count;) {
        const size_t start = done * factor - half; // wraps around, before the input
        if (start < in.count && start + edge.size() <= in.count && done + together <= count) {
            const size_t inside = (in.count - start - edge.size()) / stride + 1;
            const size_t groups = std::min(inside, (count - done) / together);
            sum_taps(in.samples + start, taps, factor, bias, out + done, groups);
            done += groups * together;
            continue;
        }
        for (size_t n = 0; n < edge.size(); n++)
            edge[n] = start + n < in.count ? in.samples[start + n] : in.dc;
        sample group[together];
        sum_taps(edge.data(), taps, factor, bias, group, 1);
        std::copy_n(group, std::min(together, count - done), out + done);
        done += together;
    }
}

void overlap_save(filter_input in,
                  size_t block_in,
                  const std::vector<float>& gains,
                  double frequency,
                  sample* out,
                  size_t count)
{
    const size_t block_out = gains.size();
    lane_fft forward(block_in), inverse(block_out);

    frequency -= std::round(frequency);
    const long nearest = std::lround(frequency * block_in);
    const size_t centre = (nearest + block_in) % block_in;
    const size_t skip_in = block_in / 8, skip_out = block_out / 8;
    const size_t hop_in = 6 * skip_in, hop_out = 6 * skip_out;
    // What is left of the shift after whole bins, in cycles per output sample.
    const double residual = (frequency * block_in - nearest) / block_out;
    const auto ramp = phase_ramp(-residual, std::min(hop_out, count));

    for (size_t block = 0; block * hop_out < count; block += lanes) {
        const auto starts = spaced(block, hop_in, -ptrdiff_t(skip_in));
        forward.load(in.samples, in.count, starts);
        if (in.dc != sample(0))
            pad_with_dc(in, starts, forward);
        forward.execute();
        forward.out()->real -= in.dc.real() * block_in;
        forward.out()->imag -= in.dc.imag() * block_in;
        take_bins(forward, centre, gains.data(), inverse);
        inverse.execute();
        const values phases = phasors(
            [&](size_t lane) { return nearest / 8.0 - frequency * ((block + lane) * hop_in); });
        values* kept = inverse.out() + skip_out;
        turn(kept, ramp.data(), phases * (1.0f / block_in), ramp.size());
        unpack_run(kept, 2 * hop_out, 2 * (count - block * hop_out), out + block * hop_out);
    }
}

void interpolate(const sample* in, size_t in_count, double step, sample* out, size_t count)
{
    static const auto taps = interpolator_taps();
    require((count - 1.0) * step <= in_count, "every output must lie within the input");
    std::vector<sample> padded(in_count + 2 * lanes);
    std::copy_n(in, in_count, &padded[lanes / 2 - 1]);
    weigh_neighbours(padded.data(), taps.data(), step, out, count);
}

} // namespace gr::rfsei
