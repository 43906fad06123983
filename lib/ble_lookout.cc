// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/ble_lookout.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/products.h>

#include <utility>

namespace gr::rfsei::ble
{
namespace
{

constexpr size_t frames_per_cell = 8, brief_cells = 2;
// In symbol rates.
constexpr double narrow = 1.5; // an excerpt no wider holds one carrier
constexpr double slowest_with_flanks = 1.9;
constexpr double core_reach = 0.3, near_flank = 0.65, far_flank = 1.05;
constexpr float dynamic_range = 1e-7f;
// No other packet fits in less beside one: the inter-frame space (part B, 4.1.1), and most of the
// shortest.
constexpr double room_s = 190e-6;

// Values by time and frequency. Columns go around a circle.
struct grid {
    std::vector<float> cells;
    size_t columns;

    size_t rows() const { return cells.size() / columns; }
    size_t wrapped(ptrdiff_t column) const
    {
        return (column % ptrdiff_t(columns) + columns) % columns;
    }
};

struct ridge {
    size_t first, stop; // rows
    size_t column;
};

// Sums each run of rows whose count is a power of 2, or as long a run as there is.
RFSEI_VECTORISED void add_following_rows(grid& power, size_t count)
{
    for (size_t summed = 1; summed < std::min(count, power.rows()); summed *= 2) {
        const size_t step = summed * power.columns, kept = power.cells.size() - step;
        float* cells = power.cells.data();
        for (size_t i = 0; i < kept; i++)
            cells[i] += cells[i + step];
        power.cells.resize(kept);
    }
}

// Writes the mean of each run of `width` values.
RFSEI_VECTORISED void
moving_mean(const float* in, size_t width, size_t count, float* __restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] * (1.0f / width);
    for (size_t step = 1; step < width; step++)
        for (size_t i = 0; i < count; i++)
            out[i] += in[i + step] * (1.0f / width);
}

// Returns the mean of the bins within `reach` of each, over that of the higher flank, which lies
// `near` to `far` bins away.
RFSEI_VECTORISED grid contrasts(const grid& power, size_t reach, size_t near, size_t far)
{
    const size_t columns = power.columns, pitch = columns + 2 * far, rows = power.rows();
    std::vector<float> padded((rows + 1) * pitch), core(rows * pitch),
        flank(rows * pitch + 2 * far);
    std::vector<size_t> sources;
    for (size_t column = 0; column < pitch; column++)
        sources.push_back(power.wrapped(column - far));
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < pitch; column++)
            padded[row * pitch + column] = power.cells[row * columns + sources[column]];
    moving_mean(&padded[far - reach], 2 * reach + 1, rows * pitch, core.data());
    moving_mean(padded.data(), far - near + 1, rows * pitch, flank.data());
    const float least = dynamic_range * *std::max_element(core.begin(), core.end()) + 1e-30f;
    grid ratios{std::vector<float>(rows * columns), columns};
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0, i = row * pitch; column < columns; column++, i++)
            ratios.cells[row * columns + column] =
                core[i] / (std::max(flank[i], flank[i + near + far]) + least);
    return ratios;
}

// Returns each peak's ridge, highest first. It may stray by `reach`, or skip a row.
std::vector<ridge> ridges(grid contrast, float threshold, size_t reach)
{
    std::vector<std::pair<float, size_t>> high;
    for (size_t index = 0; index < contrast.cells.size(); index++)
        if (contrast.cells[index] > threshold)
            high.emplace_back(-contrast.cells[index], index);
    std::sort(high.begin(), high.end());

    std::vector<ridge> found;
    std::vector<size_t> around(2 * reach + 1);
    // Says whether the ridge is in that row, and clears it there.
    const auto take = [&](size_t row) {
        bool is_high = false;
        for (size_t i = 0; row < contrast.rows() && i < around.size(); i++)
            is_high |=
                std::exchange(contrast.cells[row * contrast.columns + around[i]], 0) > threshold;
        return is_high;
    };
    for (const auto& [_, index] : high) {
        if (!contrast.cells[index])
            continue;
        const size_t row = index / contrast.columns, column = index % contrast.columns;
        for (size_t i = 0; i < around.size(); i++)
            around[i] = contrast.wrapped(column + i - reach);
        size_t first = row, last = row;
        for (size_t next = row; next <= last + 2; next++)
            last = take(next) ? next : last;
        for (size_t next = row; next-- > 0 && next + 2 >= first;)
            first = take(next) ? next : first;
        found.push_back({first, last + 1, column});
    }
    return found;
}

// In cycles per sample.
double centroid(const grid& power, const ridge& along, size_t reach)
{
    std::vector<double> spectrum(2 * reach + 1);
    for (size_t i = 0; i < spectrum.size(); i++)
        for (size_t row = along.first, column = power.wrapped(along.column + i - reach);
             row < along.stop;
             row++)
            spectrum[i] += power.cells[row * power.columns + column];
    const double floor = 0.99 * *std::min_element(spectrum.begin(), spectrum.end());
    double moment = 0, excess = 0;
    for (size_t i = 0; i < spectrum.size(); i++) {
        moment += (spectrum[i] - floor) * (double(along.column + i) - reach);
        excess += spectrum[i] - floor;
    }
    return std::remainder(moment / excess / power.columns, 1.0);
}

double mean_frequency(const excerpt& whole)
{
    const sample turn = whole.count ? dot(whole.samples + 1, whole.samples, whole.count - 1) : 0;
    return std::isfinite(std::arg(turn)) ? std::arg(turn) / (2 * M_PI) : 0;
}

} // namespace

lookout::lookout(const excerpt& whole, double bandwidth_hz, size_t bins)
    : d_excerpt(whole), d_bandwidth_hz(bandwidth_hz), d_bins(bins)
{
    require(bins >= 1 && bins <= 2 * whole.rate / bin_hz + 1, "the bins do not suit the rate");
}

std::vector<sighting> lookout::sightings(double symbol_rate, scale size)
{
    const bool has_flanks = d_excerpt.rate >= slowest_with_flanks * symbol_rate;
    if (has_flanks && d_bandwidth_hz > narrow * symbol_rate)
        return patches(symbol_rate, size);
    if (size.cells > brief_cells)
        return {};
    const double centre_hz = mean_frequency(d_excerpt) * d_excerpt.rate;
    const bool has_neighbour = std::abs(centre_hz) > d_bandwidth_hz / 4; // which pulled it aside
    auto found = has_flanks && has_neighbour ? patches(symbol_rate, size) : std::vector<sighting>();
    found.push_back({centre_hz, 0, d_excerpt.duration_s(), room_s});
    return found;
}

std::vector<sighting> lookout::patches(double symbol_rate, scale size)
{
    if (!d_excerpt.count)
        return {};
    grid power{spectrogram(), d_bins};
    add_following_rows(power, size.cells);
    const auto bins = [&](double width) { return std::lround(width * symbol_rate / bin_hz); };
    const size_t near = bins(near_flank);
    const double cell_s = frames_per_cell * d_bins / d_excerpt.rate;
    std::vector<sighting> found;
    for (const ridge& along : ridges(
             contrasts(power, bins(core_reach), near, bins(far_flank)), size.contrast, near - 1)) {
        const double offset_hz = centroid(power, along, near) * d_excerpt.rate;
        if (std::abs(offset_hz) < (d_bandwidth_hz + symbol_rate) / 2)
            found.push_back({offset_hz,
                             std::max(along.first - 1.0, 0.0) * cell_s,
                             std::min((along.stop + size.cells) * cell_s, d_excerpt.duration_s()),
                             (size.cells + 1.5) * cell_s});
    }
    return found;
}

// The last cell is filled up with silence.
const std::vector<float>& lookout::spectrogram()
{
    if (!d_spectrogram.empty())
        return d_spectrogram;
    const size_t cell = frames_per_cell * d_bins, cells = (d_excerpt.count + cell - 1) / cell;
    std::vector<sample> window;
    for (size_t i = 0; i < d_bins; i++)
        window.push_back(std::sin(float(M_PI) * (i + 0.5f) / d_bins));
    lane_fft frames(d_bins);
    std::vector<reals> sums;
    d_spectrogram.resize(cells * d_bins);
    for (size_t first = 0; first < cells; first += lanes) {
        sums.assign(d_bins, reals{});
        for (size_t frame = 0; frame < frames_per_cell; frame++) {
            frames.load(
                d_excerpt.samples, d_excerpt.count, spaced(first, cell, frame * d_bins), window);
            frames.execute();
            add_powers(frames.out(), d_bins, sums.data());
        }
        unpack_run(sums.data(), d_bins, (cells - first) * d_bins, &d_spectrogram[first * d_bins]);
    }
    return d_spectrogram;
}

} // namespace gr::rfsei::ble
