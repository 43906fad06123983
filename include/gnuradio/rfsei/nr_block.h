// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/matrix.h>

#include <vector>

// The SS/PBCH block of NR, as block[symbol][subcarrier]. What is `known` is zero where nothing is.
//
// A score is a sum's square over its terms' own energy, so chance passes a threshold with at most
// exp(-threshold).
namespace gr::rfsei::ssb
{

constexpr size_t symbols = 4, width = 240;
constexpr size_t pss_symbol = 0, sss_symbol = 2;
constexpr size_t sync_first = 56, sync_length = 127; // TS 38.211 table 7.4.3.1-1

struct channel {
    std::vector<sample> response;
    double delay; // of the strongest path, as a share of a symbol's body
    float noise;  // per element
};

// Returns the Wiener estimate from symbols [first, stop), for the paths that stand above the noise.
channel estimate_channel(const matrix& received, const matrix& known, size_t first, size_t stop);

// Returns it in subcarriers, from the drift of phase within the symbols from `first` on. `prefix`
// is a share of their bodies. The phase between symbols says nothing, because the transmitter turns
// each by an angle that depends on its carrier frequency (TS 38.211 5.4).
double frequency_error(const matrix& received, const matrix& expected, size_t first, double prefix);

struct sss_match {
    size_t group;
    float score;
    double delay;
    double frequency; // its error, measured only if the score reaches the threshold
};

// Matches sequences[subcarrier][group] through the channel that the PSS shows.
sss_match match_sss(matrix received,
                    const std::vector<float>& pss,
                    const float* sequences,
                    size_t groups,
                    float threshold,
                    double prefix);

struct pilot_match {
    size_t sequence;
    float score;
    matrix equalised; // each element weighted by its reliability
};

// Matches pilots[sequence], which lie at those places, through the channel that `sync` shows.
pilot_match
match_pilots(matrix received, matrix sync, const matrix& pilots, const std::vector<size_t>& places);

// Returns `sent` as it arrived. The PSS follows the other symbols, at one of those gains, or it
// would absorb a weaker cell's too.
matrix fit(const matrix& received, const matrix& sent, const std::vector<float>& pss_gains);

} // namespace gr::rfsei::ssb
