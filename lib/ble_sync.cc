// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/ble_sync.h>
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/peaks.h>
#include <gnuradio/rfsei/products.h>

#include <numeric>

namespace gr::rfsei::ble
{
namespace
{

// In symbol rates. Half of one away, a packet's mirror image would pass for it.
constexpr double furthest_offset = 0.3;
// Scores for a differential peak, then for a coherent fit, uncoded and coded. Each lets through
// what could still be decoded.
constexpr float least_peak[] = {0.22f, 0.035f}, least_fit[] = {0.45f, 0.12f};
constexpr float index_error = 0.01f; // what a wrong modulation index adds to the turn, in radians

RFSEI_VECTORISED void normalise(const sample* in, size_t count, sample* __restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] * (1 / (std::sqrt(std::norm(in[i])) + silence));
}

struct fit {
    const pattern* shape = nullptr;
    double frequency = 0; // in cycles per sample
    sample match = 0;
};

fit best_fit(const sample* phases, const std::vector<pattern>& patterns, size_t length)
{
    ptrdiff_t size = 2;
    while (size_t(size) <= 2 * length)
        size *= 2;
    const ptrdiff_t reach = std::lround(furthest_offset / oversampling * size);
    fft spectrum(size, fft::forward);
    fit best;
    for (const pattern& shape : patterns) {
        times_conjugate(phases, shape.waveform.data(), length, spectrum.in());
        spectrum.execute();
        for (ptrdiff_t bin = -reach; bin < reach; bin++)
            if (const sample match = spectrum.out()[bin & (size - 1)];
                std::norm(match) > std::norm(best.match))
                best = {&shape, double(bin) / size, match};
    }
    best.match /= length;
    return best;
}

} // namespace

baseband::baseband(const excerpt& whole, const sighting& where, const resampler& filter)
    : rate(filter.new_rate()), offset_hz(where.offset_hz)
{
    const size_t first = whole.index_at(where.start_s), stop = whole.index_at(where.stop_s);
    start_s = first / whole.rate - padding / rate;
    samples.resize(filter.length(stop - first) + 2 * padding);
    filter.write(whole.samples + first, stop - first, offset_hz, 0, &samples[padding]);
    phases.resize(samples.size());
    normalise(samples.data(), samples.size(), phases.data());
    turns.resize(samples.size() - oversampling);
    times_conjugate(&phases[oversampling], phases.data(), turns.size(), turns.data());
}

std::vector<size_t> find_starts(const baseband& band, const phy& mode)
{
    return best_lags(mode.sync_turns,
                     band.turns.data(),
                     band.turns.size(),
                     least_peak[mode.is_coded()],
                     oversampling * mode.sync_symbols / 2);
}

std::optional<lock> lock_on(const baseband& band, const phy& mode, size_t start)
{
    const size_t length = mode.patterns[0].waveform.size();
    if (start + length > band.samples.size())
        return {};
    const auto [shape, frequency, match] = best_fit(&band.phases[start], mode.patterns, length);
    if (!(std::norm(match) >= least_fit[mode.is_coded()]))
        return {};
    // A receiver's gain has settled by the second quarter.
    const size_t first = length / 4, count = length - first;
    std::vector<sample> carrier(count), settled(count);
    times_conjugate(&band.samples[start + first], &shape->waveform[first], count, carrier.data());
    rotate(carrier.data(), count, -frequency, settled.data());
    const float power =
        std::norm(std::accumulate(settled.begin(), settled.end(), sample()) / float(count)) +
        silence;
    const float noise =
        std::max(energy(settled.data(), count) / count / power - 1, 0.0) / noise_bandwidth;
    const float cramer_rao = std::sqrt(6 * noise / std::pow(length / oversampling, 3));
    return lock{shape->preamble,
                start + shape->delay,
                frequency * band.rate,
                match * std::sqrt(power / std::norm(match)),
                noise,
                cramer_rao + index_error,
                std::norm(match)};
}

} // namespace gr::rfsei::ble
