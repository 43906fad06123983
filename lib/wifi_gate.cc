// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_gate.h>

namespace gr::rfsei::wifi
{
namespace
{

constexpr size_t block_frames = spread_shape::block_frames;

std::vector<sample> sine_window(size_t size)
{
    require(size >= 16 && size <= lane_fft::max_size && size % 4 == 0,
            "the size is a multiple of 4, from 16");
    std::vector<sample> window;
    for (size_t i = 0; i < size; i++)
        window.push_back(std::sin(M_PI * (i + 0.5) / size));
    return window;
}

} // namespace

std::vector<candidate> best_apart(std::vector<candidate>& all, ptrdiff_t bins, double reach)
{
    std::sort(all.rbegin(), all.rend());
    std::vector<candidate> kept;
    for (const candidate& next : all)
        if (std::all_of(kept.begin(), kept.end(), [&](const candidate& better) {
                const ptrdiff_t apart = std::abs(next.second - better.second);
                return std::min(apart, bins - apart) > reach;
            }))
            kept.push_back(next);
    return kept;
}

gate::gate(size_t size,
           double tooth_spacing,
           float comb_threshold,
           const std::vector<float>& code,
           double symbol_rate,
           float code_threshold)
    : d_window(sine_window(size)), d_comb(size, tooth_spacing, comb_threshold),
      d_spread(size, code, symbol_rate, code_threshold)
{
}

// Each lane works through one block of frames. The last few blocks are each shared by several
// lanes, so that few lanes idle.
gate::sightings gate::scan(const excerpt& whole) const
{
    const size_t size = d_window.size(), hop = size / 2;
    const size_t frames = whole.count < size ? 0 : whole.count / hop - 1;
    const auto place = [&](double frame, double frequency) {
        return sighting{(frame + 1) * hop / whole.rate, frequency * whole.rate};
    };
    lane_fft spectra(size);
    comb_search combs(d_comb);
    spread_search spreads(d_spread);
    const auto look = [&](const per_lane<ptrdiff_t>& numbers) {
        per_lane<ptrdiff_t> starts;
        for (size_t lane = 0; lane < lanes; lane++) // silence, after the last
            starts[lane] = size_t(numbers[lane]) < frames ? numbers[lane] * hop : whole.count;
        spectra.load(whole.samples, whole.count, starts, d_window);
        spectra.execute();
        spreads.add(numbers, spectra.out(), combs.powers());
        combs.look(numbers);
    };

    sightings found;
    for (size_t first = 0; first < frames;) {
        const size_t blocks = (frames - first - 1) / block_frames + 1;
        const size_t sharing = blocks <= 2 ? 4 : blocks <= 6 ? 2 : 1, run = block_frames / sharing;
        for (size_t frame = first; frame < first + run; frame++)
            look(spaced(0, run, frame));
        spreads.finish(sharing);
        for (size_t lane = 0; lane < lanes; lane += sharing, first += block_frames) {
            const double middle = (first + std::min(first + block_frames, frames) - 1) / 2.0;
            for (const double frequency : spreads.frequencies(lane))
                found.spreads.push_back(place(middle, frequency));
        }
    }
    for (const auto& best : combs.best_of_each())
        found.combs.push_back(place(best.frame, best.frequency));
    return found;
}

} // namespace gr::rfsei::wifi
