// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/nr_block.h>
#include <gnuradio/rfsei/series.h>

namespace gr::rfsei::ssb
{
namespace
{

constexpr double clip = 2.5; // times the block's RMS, so that a tone cannot outvote the rest
// Turns tried from one symbol to the next (TS 38.211 5.4, and any error of frequency).
constexpr size_t phase_steps = 32;

void require_block(const matrix& block)
{
    require(block.rows() == symbols && block.columns() == width, "a block must be 4 by 240");
}

void limit(matrix& block)
{
    const float ceiling = clip * clip * block.mean_power();
    for (sample* value = block.data(); value != block.data() + block.size(); value++)
        if (std::norm(*value) > ceiling)
            *value *= std::sqrt(ceiling / std::norm(*value));
}

// Returns a symbol's phase, which is 0 in the SSS and turns by `step` from each to the next.
sample turn(size_t symbol, double step)
{
    return phasor((double(symbol) - sss_symbol) * step);
}

// Multiplies each symbol by its phase, and each subcarrier by its gain if there are any.
matrix through(const matrix& block, double step, const std::vector<sample>& response = {})
{
    matrix out(symbols, width);
    for (size_t symbol = 0; symbol < symbols; symbol++) {
        const sample phase = turn(symbol, step);
        for (size_t i = 0; i < width; i++)
            out[symbol][i] = block[symbol][i] * (response.empty() ? phase : phase * response[i]);
    }
    return out;
}

matrix times_conjugate(const matrix& a, const matrix& b)
{
    return {symbols, width, [&](size_t symbol, size_t i) {
                return a[symbol][i] * std::conj(b[symbol][i]);
            }};
}

// Sums conj(a) * b across the block.
sample inner(const sample* a, const sample* b)
{
    sample sum = 0;
    for (size_t i = 0; i < width; i++)
        sum += std::conj(a[i]) * b[i];
    return sum;
}

RFSEI_FUSED size_t best_group(const sample* terms, const float* sequences, size_t groups)
{
    std::vector<float> real(groups), imag(groups);
    for (size_t n = 0; n < sync_length; n++, sequences += groups) {
        const sample term = terms[n];
        for (size_t group = 0; group < groups; group++) {
            real[group] += term.real() * sequences[group];
            imag[group] += term.imag() * sequences[group];
        }
    }
    for (size_t group = 0; group < groups; group++)
        real[group] = real[group] * real[group] + imag[group] * imag[group];
    return strongest(real.data(), groups);
}

// Only the energy in line with the sum counts, or BPSK would match a real sequence too easily.
float real_score(const sample* terms, const sample* sequence)
{
    std::complex<double> sum = 0;
    for (size_t n = 0; n < sync_length; n++)
        sum += terms[n] * sequence[n];
    const sample back = std::polar<float>(1, -std::arg(sum));
    double squares = 0;
    for (size_t n = 0; n < sync_length; n++)
        squares += std::pow((terms[n] * back).real(), 2);
    return std::norm(sum) / (2 * squares + 1e-30);
}

} // namespace

sss_match match_sss(matrix received,
                    const std::vector<float>& pss,
                    const float* sequences,
                    size_t groups,
                    float threshold,
                    double prefix)
{
    require_block(received);
    require(pss.size() == sync_length && groups, "there must be a PSS of 127 elements, and an SSS");
    limit(received);
    matrix known(symbols, width);
    std::copy(pss.begin(), pss.end(), known[pss_symbol] + sync_first);
    const channel seen = estimate_channel(received, known, pss_symbol, pss_symbol + 1);
    sample terms[sync_length], *sss = known[sss_symbol] + sync_first;
    for (size_t n = 0, i = sync_first; n < sync_length; n++, i++)
        terms[n] = received[sss_symbol][i] * std::conj(seen.response[i]);
    const size_t group = best_group(terms, sequences, groups);
    for (size_t n = 0; n < sync_length; n++)
        sss[n] = sequences[n * groups + group];
    const float score = real_score(terms, sss);
    if (score < threshold)
        return {group, score, seen.delay, 0};
    const matrix expected = through(known, 0, seen.response);
    return {group, score, seen.delay, frequency_error(received, expected, 0, prefix)};
}

pilot_match
match_pilots(matrix received, matrix sync, const matrix& pilots, const std::vector<size_t>& places)
{
    require_block(received), require_block(sync);
    require(pilots.size() && pilots.columns() == places.size(), "each pilot must have a place");
    limit(received);
    const matrix matched = times_conjugate(received, sync);
    const sample lead =
        std::polar<float>(1, std::arg(inner(matched[sss_symbol], matched[pss_symbol])));
    std::for_each(sync[pss_symbol], sync[pss_symbol + 1], [&](sample& value) { value *= lead; });
    const channel seen = estimate_channel(received, sync, 0, symbols);

    matrix terms(places.size(), symbols); // conjugated, each in the column of its symbol
    for (size_t i = 0; i < places.size(); i++) {
        require(places[i] < received.size(), "a pilot must lie within the block");
        terms[i][places[i] / width] =
            std::conj(received.data()[places[i]]) * seen.response[places[i] % width];
    }
    const matrix sums =
        pilots * terms * matrix(symbols, phase_steps, [](size_t symbol, size_t step) {
            return turn(symbol, double(step) / phase_steps);
        });
    const sample* best = std::max_element(sums.data(),
                                          sums.data() + sums.size(),
                                          [](sample a, sample b) { return a.real() < b.real(); });
    const size_t sequence = (best - sums.data()) / phase_steps,
                 step = (best - sums.data()) % phase_steps;
    const float score =
        std::pow(std::max(best->real(), 0.0f), 2) / (energy(terms.data(), terms.size()) + 1e-30);

    // The PSS stays out of this estimate: a third of all cells share it.
    for (size_t i = 0; i < places.size(); i++)
        sync.data()[places[i]] = pilots[sequence][i];
    received = through(received, -double(step) / phase_steps);
    channel own = estimate_channel(received, sync, pss_symbol + 1, symbols);
    for (sample& gain : own.response)
        gain = std::conj(gain) / own.noise;
    return {sequence, score, through(received, 0, own.response)};
}

matrix fit(const matrix& received, const matrix& sent, const std::vector<float>& pss_gains)
{
    require_block(received), require_block(sent);
    require(!pss_gains.empty(), "the PSS must have a gain");
    const matrix matched = times_conjugate(received, sent);
    double step =
        std::arg(inner(matched[1], matched[2]) + inner(matched[2], matched[3])) / (2 * M_PI);
    const auto response = estimate_channel(received, through(sent, step), 1, symbols).response;
    const sample before = inner(response.data(), matched[1]),
                 after = inner(response.data(), matched[3]);
    step += std::arg(after * std::conj(before) * phasor(-2 * step)) / (4 * M_PI);
    matrix fitted = through(sent, step, response);

    sample* pss = fitted[pss_symbol];
    const float seen = inner(pss, received[pss_symbol]).real() / (energy(pss, width) + 1e-30);
    const float gain = *std::min_element(pss_gains.begin(), pss_gains.end(), [&](float a, float b) {
        return std::abs(a - seen) < std::abs(b - seen);
    });
    std::for_each(pss, pss + width, [&](sample& value) { value *= gain; });
    return fitted;
}

} // namespace gr::rfsei::ssb
