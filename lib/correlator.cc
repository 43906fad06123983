// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/correlator.h>
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/lane_fft.h>

#include <algorithm>
#include <cmath>

namespace gr::rfsei
{
namespace
{

// With this many bins for each sample of a waveform, rounding a frequency costs under 0.01 dB.
constexpr size_t bin_ratio = 24;
// A window this far below the mean holds only the rounding errors of its neighbours.
constexpr double silence = 1e-7;
constexpr size_t short_ratio = 6; // of an input to a waveform

// Eight blocks of the input side by side, or one at eight frequencies.
struct batch {
    batch(size_t size, size_t length)
        : forward(size), inverse(size), weights(size), scores(size - length + 1)
    {
    }

    lane_fft forward, inverse;
    std::vector<reals> weights; // in proportion to one over the energy at each lag
    std::vector<reals> scores;
};

// Each window is the end of one run of `length` and the start of the next. Nothing is subtracted,
// so single precision serves beside a strong burst too.
RFSEI_FUSED void weigh(batch& blocks, size_t length, float least)
{
    const float scale = std::pow(blocks.forward.size(), -2); // of the two transforms
    for (size_t first = 0, lags = blocks.scores.size(); first < lags; first += length) {
        floats sum = {};
        for (size_t i = first + length; i-- > first;)
            blocks.weights[i].value = sum += power(blocks.forward.in(i)).value;
        sum = floats{};
        for (size_t lag = first; lag < std::min(first + length, lags); lag++) {
            if (lag > first)
                sum += power(blocks.forward.in(lag + length - 1)).value;
            const floats energy = blocks.weights[lag].value + sum;
            blocks.weights[lag].value = energy > least ? scale / energy : floats{};
        }
    }
}

// Every so many bins of the waveforms' spectra, each moved up by some. Shifts that are a whole
// number of those steps apart share their bins.
class shifted_spectra
{
public:
    shifted_spectra(const std::vector<sample>& spectra, size_t bins, size_t size)
        : d_spectra(spectra), d_bins(bins), d_step(bins / size), d_combs(spectra.size() / size)
    {
    }

    const sample* operator()(size_t row, size_t shift)
    {
        const size_t first = (d_bins - shift) % d_bins, size = d_bins / d_step;
        auto& comb = d_combs[row * d_step + first % d_step];
        if (comb.empty()) {
            comb.resize(2 * size); // twice round
            for (size_t k = 0; k < size; k++)
                comb[k] = comb[size + k] = d_spectra[row * d_bins + first % d_step + k * d_step];
        }
        return &comb[first / d_step];
    }

private:
    const std::vector<sample>& d_spectra;
    size_t d_bins, d_step;
    std::vector<std::vector<sample>> d_combs;
};

// Scores one waveform, given its spectrum.
RFSEI_FUSED void score(batch& blocks, const sample* waveform)
{
    const size_t size = blocks.forward.size();
    // A forward transform is an inverse one that runs backwards in time.
    blocks.inverse.execute(blocks.forward.out(), 1, waveform);
    const values* sums = blocks.inverse.out();
    const reals* weights = blocks.weights.data();
    reals* scores = blocks.scores.data();
    scores[0].value = power(sums[0]).value * weights[0].value;
    for (size_t lag = 1, lags = blocks.scores.size(); lag < lags; lag++)
        scores[lag].value = power(sums[size - lag]).value * weights[lag].value;
}

// Multiplies each lane's input by its own phase, which turns by `step` from sample to sample.
RFSEI_FUSED void turn_lanes(lane_fft& fft, const sample* samples, size_t count, const values& step)
{
    values phase = {floats{} + 1, floats{}};
    for (size_t n = 0; n < fft.size(); n++, phase = phase * step)
        fft.in(n) = phase * (n < count ? samples[n] : 0);
}

RFSEI_FUSED void keep_best(float* __restrict scores,
                           int32_t* __restrict winners,
                           const float* rivals,
                           int32_t hypothesis,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int32_t better = -int32_t(rivals[i] > scores[i] || hypothesis == 0);
        winners[i] = (hypothesis & better) | (winners[i] & ~better);
        scores[i] = hypothesis ? std::max(scores[i], rivals[i]) : rivals[i];
    }
}

// Adds the scores of the lags from `first` on to those a whole number of periods earlier.
RFSEI_FUSED void
fold(const float* scores, size_t first, size_t count, float* __restrict sums, size_t period)
{
    for (size_t place = first % period; count; place = 0) {
        const size_t run = std::min(count, period - place);
        for (size_t i = 0; i < run; i++)
            sums[place + i] += scores[i];
        scores += run;
        count -= run;
    }
}

// Turns the folded sums of `all` lags into means.
RFSEI_FUSED void average(float* sums, size_t period, size_t all)
{
    const float fewer = all / period;
    for (size_t lag = 0, longer = all % period; lag < period; lag++)
        sums[lag] /= lag < longer ? fewer + 1 : fewer;
}

} // namespace

correlator::correlator(const sample* waveforms, size_t count, size_t length)
    : d_count(count), d_length(length), d_bins(3 * 256)
{
    require(count >= 1 && length >= 1 && length <= 1 << 17,
            "the correlator needs at least one waveform, of 1 to 2^17 samples");
    while (d_bins < bin_ratio * length)
        d_bins *= 2;

    fft forward(d_bins, fft::forward);
    for (const sample* waveform = waveforms; count--; waveform += length) {
        const double norm = std::sqrt(energy(waveform, length));
        require(norm > 0 && std::isfinite(norm), "a waveform must have finite energy above 0");
        forward.load(waveform, length, 0);
        forward.execute();
        for (size_t bin = 0; bin < d_bins; bin++)
            d_spectra.push_back(std::conj(forward.out()[bin]) / float(norm));
    }
}

size_t correlator::lags(size_t samples, size_t period) const
{
    const size_t all = samples < d_length ? 0 : samples - d_length + 1;
    return period ? std::min(all, period) : all;
}

// Returns those that divide the spectra's bins and hold that many samples, smallest first.
std::vector<size_t> correlator::block_sizes(size_t least) const
{
    std::vector<size_t> sizes;
    for (size_t largest : {d_bins, d_bins / 3})
        for (size_t size = largest; size >= std::max<size_t>(least, 32); size /= 2)
            sizes.push_back(size);
    std::sort(sizes.begin(), sizes.end());
    return sizes;
}

size_t correlator::cheapest_size(size_t lag_count) const
{
    const auto cost = [&](size_t size) {
        const size_t batches = (lag_count - 1) / (lanes * (size - d_length + 1)) + 1;
        return batches * size * std::pow(size, 0.25); // longer blocks also leave the cache
    };
    const auto sizes = block_sizes(d_length);
    return *std::min_element(
        sizes.begin(), sizes.end(), [&](size_t a, size_t b) { return cost(a) < cost(b); });
}

std::vector<size_t> correlator::shifts(const std::vector<double>& frequencies) const
{
    require(!frequencies.empty(), "there must be a frequency to search");
    std::vector<size_t> bins;
    for (const double frequency : frequencies) {
        require(std::isfinite(frequency), "frequencies must be finite");
        bins.push_back(std::lround((frequency - std::floor(frequency)) * d_bins) % d_bins);
    }
    return bins;
}

void correlator::search(const sample* samples,
                        size_t sample_count,
                        const std::vector<double>& frequencies,
                        size_t period,
                        float* scores,
                        int32_t* winners) const
{
    const auto bins = shifts(frequencies);
    const size_t all = lags(sample_count, 0), kept = lags(sample_count, period);
    if (all == 0)
        return;
    const float least =
        std::max(silence * energy(samples, sample_count) / sample_count * d_length, 1e-30);
    // Eight blocks of a short input would be mostly overlap.
    if (kept == all && bins.size() >= 2 * lanes && sample_count <= short_ratio * d_length)
        by_frequencies({samples, sample_count, least}, bins, scores, winners);
    else
        by_blocks({samples, sample_count, least}, bins, kept, scores, winners);
}

void correlator::by_blocks(const input& in,
                           const std::vector<size_t>& bins,
                           size_t kept,
                           float* scores,
                           int32_t* winners) const
{
    const size_t all = lags(in.count, 0);
    batch blocks(cheapest_size(all), d_length);
    shifted_spectra spectra(d_spectra, d_bins, blocks.forward.size());
    const size_t stride = blocks.scores.size(), span = lanes * stride;
    std::vector<float> run(span), sums(kept < all ? d_count * bins.size() * kept : 0);
    std::vector<int32_t> run_winners(span);
    const auto* side_by_side = reinterpret_cast<const float*>(blocks.scores.data());

    for (size_t first = 0; first < all; first += span) {
        blocks.forward.load(in.samples, in.count, spaced(0, stride, first));
        weigh(blocks, d_length, in.least);
        blocks.forward.execute();
        const size_t count = std::min(span, all - first);
        for (size_t row = 0; row < d_count; row++) {
            for (size_t i = 0; i < bins.size(); i++) {
                score(blocks, spectra(row, bins[i]));
                if (kept < all) {
                    unpack(side_by_side, stride, lanes, stride, run.data());
                    fold(run.data(), first, count, &sums[(row * bins.size() + i) * kept], kept);
                } else {
                    keep_best(run.data(), run_winners.data(), side_by_side, i, span);
                }
            }
            if (kept == all) {
                unpack_run(run.data(), stride, count, scores + row * all + first);
                unpack_run(run_winners.data(), stride, count, winners + row * all + first);
            }
        }
    }
    for (size_t row = 0; kept < all && row < d_count; row++, scores += kept, winners += kept) {
        for (size_t i = 0; i < bins.size(); i++)
            keep_best(scores, winners, &sums[(row * bins.size() + i) * kept], i, kept);
        average(scores, kept, all);
    }
}

void correlator::by_frequencies(const input& in,
                                const std::vector<size_t>& bins,
                                float* scores,
                                int32_t* winners) const
{
    const size_t size = block_sizes(in.count).front();
    batch block(size, d_length);
    shifted_spectra spectra(d_spectra, d_bins, size);
    const size_t all = lags(in.count, 0), span = all * lanes;
    std::vector<float> best(d_count * span);
    std::vector<int32_t> firsts(best.size());
    for (size_t first = 0; first < bins.size(); first += lanes) {
        const auto turns = [&](size_t lane) {
            return -double(bins[std::min(first + lane, bins.size() - 1)]) / d_bins;
        };
        turn_lanes(block.forward, in.samples, in.count, phasors(turns));
        if (first == 0)
            weigh(block, d_length, in.least);
        block.forward.execute();
        for (size_t row = 0; row < d_count; row++) {
            score(block, spectra(row, 0));
            keep_best(&best[row * span],
                      &firsts[row * span],
                      reinterpret_cast<const float*>(block.scores.data()),
                      first,
                      span);
        }
    }
    for (size_t i = 0; i < d_count * all; i++) {
        const size_t at =
            std::max_element(&best[i * lanes], &best[i * lanes] + lanes) - best.data();
        scores[i] = best[at];
        winners[i] = std::min(firsts[at] + at % lanes, bins.size() - 1);
    }
}

} // namespace gr::rfsei
