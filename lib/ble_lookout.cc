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

struct ridge {
    size_t first, stop; // rows
    size_t column;
};

// In bins from a patch's middle.
struct outline {
    size_t core, near_flank, far_flank;
};

using peak = std::pair<float, size_t>; // a cell's contrast and index

RFSEI_VECTORISED void add_later(float* cells, size_t step, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] += cells[i + step];
}

RFSEI_INLINED void moving_mean(const float* in, size_t width, size_t count, float* __restrict out)
{
    const float weight = 1.0f / width;
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] * weight;
    for (size_t step = 1; step < width; step++)
        for (size_t i = 0; i < count; i++)
            out[i] += in[i + step] * weight;
}

// Returns the cells whose core is denser than the higher flank by more than the threshold.
RFSEI_VECTORISED std::vector<peak>
high_cells(const grid& power, outline shape, float least, float threshold)
{
    const auto [reach, near, far] = shape;
    const size_t columns = power.columns;
    std::vector<float> padded(columns + 2 * far), contrasts(columns), flanks(columns + near + far);
    std::vector<peak> high;
    for (size_t first = 0; first < power.cells.size(); first += columns) {
        std::copy_n(&power.cells[first], columns, &padded[far]);
        for (size_t i = 0; i < far; i++) {
            padded[far - 1 - i] = padded[far - 1 - i + columns];
            padded[far + columns + i] = padded[far + i];
        }
        moving_mean(&padded[far - reach], 2 * reach + 1, columns, contrasts.data());
        moving_mean(padded.data(), far - near + 1, flanks.size(), flanks.data());
        int count = 0;
        for (size_t i = 0; i < columns; i++) {
            contrasts[i] /= std::max(flanks[i], flanks[i + near + far]) + least;
            count += contrasts[i] > threshold;
        }
        for (size_t i = 0; count && i < columns; i++)
            if (contrasts[i] > threshold)
                high.emplace_back(contrasts[i], first + i);
    }
    return high;
}

// Returns each peak's ridge, highest first. It may stray by `reach`, or skip a row.
std::vector<ridge> ridges(const grid& power, std::vector<peak> high, size_t reach)
{
    std::sort(high.rbegin(), high.rend());
    std::vector<char> is_high(power.cells.size());
    for (const auto& [_, index] : high)
        is_high[index] = true;

    const size_t rows = power.rows();
    std::vector<ridge> found;
    std::vector<size_t> around(2 * reach + 1);
    // Says whether the ridge is in that row, and clears it there.
    const auto take = [&](size_t row) {
        bool is_there = false;
        for (size_t i = 0; row < rows && i < around.size(); i++)
            is_there |= std::exchange(is_high[row * power.columns + around[i]], false);
        return is_there;
    };
    for (const auto& [_, index] : high) {
        if (!is_high[index])
            continue;
        const size_t row = index / power.columns, column = index % power.columns;
        for (size_t i = 0; i < around.size(); i++)
            around[i] = power.wrapped(column + i - reach);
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
    : d_excerpt(whole), d_bandwidth_hz(bandwidth_hz), d_power{{}, bins}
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
    if (is_in_band(centre_hz, symbol_rate))
        found.push_back({centre_hz, 0, d_excerpt.duration_s(), room_s});
    return found;
}

std::vector<sighting> lookout::patches(double symbol_rate, scale size)
{
    if (!d_excerpt.count)
        return {};
    sum_cells(size.cells);
    const auto bins = [&](double width) -> size_t {
        return std::lround(width * symbol_rate / bin_hz);
    };
    const outline shape{bins(core_reach), bins(near_flank), bins(far_flank)};
    auto high = high_cells(d_power, shape, dynamic_range * d_loudest + 1e-30f, size.contrast);
    const double cell_s = frames_per_cell * d_power.columns / d_excerpt.rate;
    std::vector<sighting> found;
    for (const ridge& along : ridges(d_power, std::move(high), shape.near_flank - 1)) {
        const double offset_hz = centroid(d_power, along, shape.near_flank) * d_excerpt.rate;
        if (is_in_band(offset_hz, symbol_rate))
            found.push_back({offset_hz,
                             std::max(along.first - 1.0, 0.0) * cell_s,
                             std::min((along.stop + size.cells) * cell_s, d_excerpt.duration_s()),
                             (size.cells + 1.5) * cell_s});
    }
    return found;
}

bool lookout::is_in_band(double offset_hz, double symbol_rate) const
{
    return std::abs(offset_hz) < (d_bandwidth_hz + symbol_rate) / 2;
}

// Makes each row the sum of that many cells, or of as long a run as there is.
void lookout::sum_cells(size_t count)
{
    if (!d_summed || d_summed > count)
        take_spectrogram();
    for (; d_summed < std::min(count, d_power.rows()); d_summed *= 2) {
        const size_t step = d_summed * d_power.columns, kept = d_power.cells.size() - step;
        add_later(d_power.cells.data(), step, kept);
        d_power.cells.resize(kept);
    }
}

// The last cell is filled up with silence.
void lookout::take_spectrogram()
{
    const size_t bins = d_power.columns, cell = frames_per_cell * bins;
    const size_t cells = (d_excerpt.count + cell - 1) / cell;
    std::vector<sample> window;
    for (size_t i = 0; i < bins; i++)
        window.push_back(std::sin(float(M_PI) * (i + 0.5f) / bins));
    lane_fft frames(bins);
    std::vector<reals> sums;
    per_lane<float> loudest{};
    d_power.cells.resize(cells * bins);
    for (size_t first = 0; first < cells; first += lanes) {
        sums.assign(bins, reals{});
        for (size_t frame = 0; frame < frames_per_cell; frame++) {
            frames.load(
                d_excerpt.samples, d_excerpt.count, spaced(first, cell, frame * bins), window);
            frames.execute();
            add_powers(frames.out(), bins, sums.data());
        }
        unpack_run(sums.data(), bins, (cells - first) * bins, &d_power.cells[first * bins]);
        for (const reals& sum : sums)
            for (size_t lane = 0; lane < lanes; lane++)
                loudest[lane] = std::max(loudest[lane], sum.value[lane]);
    }
    d_loudest = *std::max_element(loudest.begin(), loudest.end());
    d_summed = 1;
}

} // namespace gr::rfsei::ble
