// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/filters.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/mixer.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr size_t decimator_span = 8;         // of its taps, in output samples
constexpr double decimator_taper = 7.9;      // as Kaiser's beta
constexpr size_t decimator_piece = 2048;     // of input samples, which fit the first cache
constexpr size_t interpolator_phases = 4096; // equal parts of the way from one sample to the next

double sinc(double x)
{
    return x == 0 ? 1 : std::sin(M_PI * x) / (M_PI * x);
}

// Returns a low-pass filter of unit gain whose middle tap is the first of its second half. Every
// tap is there twice, for both parts of a sample.
std::vector<reals> decimator_taps(size_t factor)
{
    const int half = decimator_span * factor / 2;
    std::vector<double> taps;
    for (int n = -half; n < half; n++) {
        const double place = double(n) / half;
        const double window = std::exp(decimator_taper * (std::sqrt(1 - place * place) - 1));
        taps.push_back(window * sinc(double(n) / factor));
    }
    const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
    std::vector<reals> doubled(taps.size() / vector_samples);
    for (size_t place = 0; place < 2 * taps.size(); place++)
        doubled[place / lanes].value[place % lanes] = taps[place / 2] / sum;
    return doubled;
}

const std::vector<reals>& shared_taps(size_t factor)
{
    static std::mutex mutex;
    static std::map<size_t, std::vector<reals>> made;
    const std::lock_guard lock(mutex);
    auto& taps = made[factor];
    return taps.empty() ? taps = decimator_taps(factor) : taps;
}

// Adds up the samples in each of four vectors.
RFSEI_INLINED void add_samples(const floats* sums, reals& out)
{
    floats a, b, pairs[2];
    for (size_t n = 0; n < 2; n++) {
        shuffle<0, 1, 8, 9, 4, 5, 12, 13>(sums[2 * n], sums[2 * n + 1], a);
        shuffle<2, 3, 10, 11, 6, 7, 14, 15>(sums[2 * n], sums[2 * n + 1], b);
        pairs[n] = a + b;
    }
    shuffle<0, 1, 2, 3, 8, 9, 10, 11>(pairs[0], pairs[1], a);
    shuffle<4, 5, 6, 7, 12, 13, 14, 15>(pairs[0], pairs[1], b);
    out.value = a + b;
}

// Writes at least `count` outputs, eight at a time. Their inputs start `step` vectors apart.
RFSEI_FUSED void
sum_taps(const reals* in, const std::vector<reals>& taps, size_t step, reals* out, size_t count)
{
    for (size_t done = 0; done < count; done += lanes, in += lanes * step) {
        floats sums[lanes] = {};
        for (size_t tap = 0; tap < taps.size(); tap++)
#pragma GCC unroll 8
            for (size_t n = 0; n < lanes; n++)
                sums[n] += in[n * step + tap].value * taps[tap].value;
        add_samples(sums, *out++);
        add_samples(sums + vector_samples, *out++);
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

void decimate(filter_input in, size_t factor, double frequency, sample* out, size_t count)
{
    const auto& taps = shared_taps(factor);
    const size_t span = decimator_span * factor, each = decimator_piece / factor;
    const mixer oscillator(-frequency, in.count);
    // Each piece follows the end of the last, which is at first zeros and the input's beginning.
    std::vector<reals> mixed((span + decimator_piece) / vector_samples),
        sums(each / vector_samples);
    sample* const piece = reinterpret_cast<sample*>(mixed.data()) + span;
    const auto fill = [&](sample* place, size_t first, size_t wanted) {
        const size_t start = std::min(first, in.count), given = std::min(wanted, in.count - start);
        oscillator.mix(in.samples + start, start, given, in.dc, place);
        std::memset(static_cast<void*>(place + given), 0, (wanted - given) * sizeof(sample));
    };
    fill(piece - span / 2, 0, span / 2);
    for (size_t done = 0; done < count; done += each) {
        const size_t more = std::min(each, count - done);
        fill(piece, done * factor + span / 2, decimator_piece);
        sum_taps(mixed.data(), taps, factor / vector_samples, sums.data(), more);
        std::memcpy(static_cast<void*>(out + done), sums.data(), more * sizeof(sample));
        std::copy(mixed.end() - taps.size(), mixed.end(), mixed.begin());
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
