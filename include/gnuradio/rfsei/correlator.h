// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <cstdint>
#include <vector>

namespace gr::rfsei
{

// Finds known waveforms at an unknown time and frequency.
//
// Each block of input is transformed once. A frequency hypothesis is then a rotation of the
// waveform's spectrum, and costs one product and one inverse FFT. The score is |<x, t>|^2 / (|x|^2
// |t|^2), which is 1 for a perfect match and Beta(1, length - 1) in white Gaussian noise.
class correlator
{
public:
    // `waveforms` holds `count` rows of `length` samples.
    correlator(const sample* waveforms, size_t count, size_t length);

    size_t count() const { return d_count; }
    size_t lags(size_t samples, size_t period) const;

    // Writes, for each waveform and lag, the best score and the index of its frequency.
    // Frequencies are in cycles per sample. With a period, the scores of lags that far apart are
    // averaged before frequencies are compared. Both outputs hold count() rows of lags().
    void search(const sample* samples,
                size_t sample_count,
                const std::vector<double>& frequencies,
                size_t period,
                float* scores,
                int32_t* winners) const;

private:
    struct input {
        const sample* samples;
        size_t count;
        float least; // energy of a window that is scored
    };

    // The lanes take either eight blocks of the input, or eight frequencies.
    void by_blocks(const input& in,
                   const std::vector<size_t>& bins,
                   size_t kept,
                   float* scores,
                   int32_t* winners) const;
    void by_frequencies(const input& in,
                        const std::vector<size_t>& bins,
                        float* scores,
                        int32_t* winners) const;
    std::vector<size_t> block_sizes(size_t least) const;
    size_t cheapest_size(size_t lag_count) const;
    std::vector<size_t> shifts(const std::vector<double>& frequencies) const;

    size_t d_count;
    size_t d_length;
    size_t d_bins; // of each spectrum, which any block's size divides
    std::vector<sample> d_spectra;
};

} // namespace gr::rfsei
