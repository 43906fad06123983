// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lane_fft.h>

#include <vector>

namespace gr::rfsei
{

// Short spectra at any time, in which no carrier, tone or pulse can drown the rest.
//
// Each bin is divided by its level over the whole input, and then limited softly.
class whitened_spectrogram
{
public:
    static constexpr size_t level_windows = 96; // spread evenly over the input
    static constexpr float quietest = 1e-5f;    // level that is raised, as a share of the mean
    static constexpr float ceiling = 4;         // that a bin's power approaches
    static constexpr size_t edge_ratio = 12;    // of a window to each of its soft edges

    // Windows of `window` samples are padded to `size`. One that is longer has soft edges as long
    // as the excess, which fold onto each other. The input must hold one.
    whitened_spectrogram(const sample* samples, size_t count, size_t window, size_t size);

    bool holds(double start) const { return start >= 0 && start + d_window <= d_count; }

    // Writes `count` bins from `first` on, round the circle, of the windows from start, start +
    // step... Those that holds() does not accept are zeros.
    void take(double start, double step, size_t first, size_t count, values* spectra);

private:
    void transform(per_lane<ptrdiff_t> starts);

    const sample* d_samples;
    size_t d_count, d_window;
    lane_fft d_fft;
    lane_fft d_excess;                           // only holds it
    std::vector<sample> d_taper, d_excess_taper; // keep a strong neighbour's leakage near it
    std::vector<float> d_gains;
};

} // namespace gr::rfsei
