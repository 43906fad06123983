// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/spectrogram.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::rfsei
{
namespace
{

// The phase is `first` at the first bin, and turns by `step` from each to the next.
RFSEI_FUSED void weigh_and_limit(const values* bins,
                                 const float* gains,
                                 const values& first,
                                 const values& step,
                                 size_t count,
                                 values* __restrict out)
{
    values phase = {first.real, first.imag};
    for (size_t i = 0; i < count; i++, phase = phase * step) {
        const values value = bins[i] * gains[i] * phase;
        out[i] =
            value * inverse_root({1 + power(value).value * (1 / whitened_spectrogram::ceiling)});
    }
}

RFSEI_FUSED void add_inputs(lane_fft& from, lane_fft& to)
{
    for (size_t n = 0; n < from.size(); n++)
        to.in(n) = to.in(n) + from.in(n);
}

} // namespace

whitened_spectrogram::whitened_spectrogram(const sample* samples,
                                           size_t count,
                                           size_t window,
                                           size_t size)
    : d_samples(samples), d_count(count), d_window(window), d_fft(size),
      d_excess(window > size ? window - size : 1), d_gains(size)
{
    require(window >= 1 && window <= std::min(2 * size, count),
            "a window must fit both the samples and twice the transform");
    d_taper.assign(window, 1);
    for (size_t edge = window > size ? window - size : window / edge_ratio, i = 0; i < edge; i++)
        d_taper[i] = d_taper[window - 1 - i] = 0.5 - 0.5 * std::cos(M_PI * (i + 0.5) / edge);
    d_excess_taper.assign(d_taper.begin() + std::min(window, size), d_taper.end());
    d_taper.resize(std::min(window, size));

    const size_t windows = std::min(level_windows, count / window);
    std::vector<reals> sums(size);
    for (size_t first = 0; first < windows; first += lanes) {
        per_lane<ptrdiff_t> starts;
        for (size_t lane = 0; lane < lanes; lane++)
            starts[lane] = (first + lane) * count / windows; // silence, after the last
        transform(starts);
        add_powers(d_fft.out(), size, sums.data());
    }
    for (size_t bin = 0; bin < size; bin++)
        for (size_t lane = 0; lane < lanes; lane++)
            d_gains[bin] += sums[bin].value[lane];
    const float least = quietest * std::accumulate(d_gains.begin(), d_gains.end(), 0.0) / size;
    for (float& gain : d_gains)
        gain = least > 0 ? std::sqrt(windows / (gain + least)) : 0;
}

void whitened_spectrogram::transform(per_lane<ptrdiff_t> starts)
{
    d_fft.load(d_samples, d_count, starts, d_taper);
    if (!d_excess_taper.empty()) {
        for (ptrdiff_t& start : starts)
            start += d_fft.size();
        d_excess.load(d_samples, d_count, starts, d_excess_taper);
        add_inputs(d_excess, d_fft);
    }
    d_fft.execute();
}

void whitened_spectrogram::take(
    double start, double step, size_t first, size_t count, values* spectra)
{
    per_lane<ptrdiff_t> starts;
    per_lane<double> fractions; // of a sample, by which the phases move each window later
    for (size_t lane = 0; lane < lanes; lane++) {
        const double exact = start + lane * step;
        starts[lane] = holds(exact) ? ptrdiff_t(exact) : d_count;
        fractions[lane] = exact - std::floor(exact);
    }
    transform(starts);

    const size_t size = d_fft.size(), positive = (size + 1) / 2;
    const auto at = [&](double bin) {
        return phasors([&](size_t lane) { return fractions[lane] * bin / size; });
    };
    const values turn = at(1);
    for (size_t bin = first % size, run; count;
         bin = (bin + run) % size, count -= run, spectra += run) {
        run = std::min(count, (bin < positive ? positive : size) - bin);
        const values phase = at(bin < positive ? bin : double(bin) - size);
        weigh_and_limit(d_fft.out() + bin, &d_gains[bin], phase, turn, run, spectra);
    }
}

} // namespace gr::rfsei
