// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lane_fft.h>

// What the gate looks for in its spectra, eight of which come at a time. Frequencies are in cycles
// per sample.
namespace gr::rfsei::wifi
{

constexpr float least_bin_power = 1e-15f;

inline ptrdiff_t wrapped(ptrdiff_t bin, ptrdiff_t bins)
{
    return bin < 0 ? bin + bins : bin < bins ? bin : bin - bins;
}

// Keeps those that are more than `reach` from every better one that is kept, around the circle.
using candidate = std::pair<float, ptrdiff_t>; // its merit and its bin
std::vector<candidate> best_apart(std::vector<candidate>& all, ptrdiff_t bins, double reach);

// The OFDM short training field is a comb of six teeth each side of a missing one.
struct comb_shape {
    comb_shape(size_t size, double tooth_spacing, float threshold);

    size_t size;
    double tooth_spacing;
    float threshold;
    std::vector<ptrdiff_t> teeth; // in bins from the middle
    std::vector<ptrdiff_t> gaps;  // in bins from a tooth
};

// A comb's score is the mean of tooth / (tooth + gap): about 0.44 in noise, and at most 1.
class comb_search
{
public:
    struct comb {
        size_t frame;
        double frequency;
        float score;
    };

    explicit comb_search(const comb_shape& shape);

    reals* powers() { return &d_powers[d_reach]; } // to be filled before each look
    void look(const per_lane<ptrdiff_t>& frames);
    std::vector<comb> best_of_each();

private:
    void collect(size_t lane, size_t frame);
    double refine(size_t lane, ptrdiff_t centre) const;

    const comb_shape& d_shape;
    size_t d_reach; // for which the circular rows go on each way
    std::vector<reals> d_powers, d_contrasts, d_scores;
    std::vector<comb> d_found;
};

// Spreading by a code repeats the symbols' spectrum, so the phase step between bins a symbol rate
// apart depends on the code alone.
struct spread_shape {
    static constexpr size_t block_frames = 12; // the shortest 802.11b preamble always fills a block

    spread_shape(size_t size, const std::vector<float>& code, double symbol_rate, float threshold);

    size_t size, step; // in bins
    double chip_rate;
    float threshold;
    std::array<sample, block_frames> turns; // undo what the steps turn by in each frame of a block
    std::vector<sample> filter;             // the transform of a matched filter along the bins
};

// The score is the match to those steps over a block of frames: about 0.04 in noise, and at most 1.
class spread_search
{
public:
    explicit spread_search(const spread_shape& shape);

    // Adds a frame to each lane's block. It spoils the bins, and writes their powers.
    void add(const per_lane<ptrdiff_t>& frames, values* bins, reals* powers);
    // Scores the blocks, each of which was shared by 1, 2 or 4 lanes, and starts the next.
    void finish(size_t sharing);
    std::vector<double> frequencies(size_t lane) const; // of the finished block, best first

private:
    const spread_shape& d_shape;
    std::vector<values> d_steps;
    std::vector<reals> d_sums, d_block_powers, d_scores;
    lane_fft d_spectra, d_matches;
};

} // namespace gr::rfsei::wifi
