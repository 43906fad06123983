// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/interference.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/snippets.h>

#include <memory>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr size_t edge_ratio = 12;    // of a snippet to each of its soft ends
constexpr size_t limiter_group = 15; // bins whose level is measured together
constexpr float loudest = 3;         // times the level that two thirds of them stay below

// Copies samples[start...] with soft ends, and with zeros wherever that lies outside them.
void copy_faded(
    series samples, ptrdiff_t start, ptrdiff_t count, const std::vector<float>& edge, sample* out)
{
    const auto first = std::clamp<ptrdiff_t>(-start, 0, count);
    const auto last = std::clamp<ptrdiff_t>(ptrdiff_t(samples.size) - start, first, count);
    std::fill_n(out, first, 0);
    if (last > first)
        std::copy_n(samples.data + start + first, last - first, out + first);
    std::fill(out + last, out + count, 0);
    for (size_t n = 0; n < edge.size(); n++)
        out[n] *= edge[n], out[count - 1 - n] *= edge[n];
}

void limit_spectrum(matrix& rows)
{
    const size_t width = rows.columns();
    lane_fft forward(width), inverse(width);
    forward.load(rows.data(), rows.size(), spaced(0, width));
    forward.execute();
    std::vector<float> levels;
    for (size_t first = 0; first < width; first += limiter_group) {
        floats sums = {};
        for (size_t bin = first; bin < first + limiter_group; bin++)
            sums += power(forward.out()[bin]).value;
        levels.push_back(std::accumulate(&sums[0], &sums[0] + lanes, 0.0f));
    }
    const float ceiling = loudest * quantile(levels, 2.0 / 3) + 1e-30f;
    for (size_t bin = 0; bin < width; bin++) {
        const float gain = std::sqrt(ceiling / std::max(levels[bin / limiter_group], ceiling));
        inverse.inverse_in(bin) = forward.out()[bin] * (gain / width);
    }
    inverse.execute();
    unpack(inverse.out(), 2 * width, rows.rows(), 2 * width, rows.data());
}

} // namespace

matrix snippets(series samples,
                const std::vector<double>& starts,
                size_t width,
                const resampler& to,
                double offset_hz)
{
    const double size = width * to.rate() / to.new_rate();
    require(width && width % limiter_group == 0 && size <= 1 << 24 && starts.size() <= lanes,
            "there must be at most 8 snippets, of a multiple of 15 samples");
    std::vector<float> edge(size / edge_ratio);
    for (size_t n = 0; n < edge.size(); n++) {
        const float rise = float(n) / edge.size();
        edge[n] = rise * rise * (3 - 2 * rise);
    }
    // The resampler is quicker on one run than on several short ones.
    const size_t total = std::ceil(starts.size() * size);
    const std::unique_ptr<float[]> parts(new float[2 * total]);
    sample* joined = reinterpret_cast<sample*>(parts.get());
    for (size_t row = 0; row < starts.size(); row++) {
        require(std::abs(starts[row]) < 1e15, "a snippet's start must be finite");
        const ptrdiff_t place = std::ceil(row * size), stop = std::ceil((row + 1) * size);
        copy_faded(samples,
                   std::llrint(starts[row] + place - row * size),
                   stop - place,
                   edge,
                   joined + place);
    }
    matrix rows(starts.size(), width);
    const auto narrow = to(joined, total, offset_hz);
    std::copy_n(narrow.begin(), std::min(narrow.size(), rows.size()), rows.data());
    limit_spectrum(rows);
    return rows;
}

} // namespace gr::rfsei
