// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/background.h>
#include <gnuradio/rfsei/noise_floor.h>
#include <gnuradio/rfsei/pauses.h>
#include <gnuradio/rfsei/rarity.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

// Below this, single-precision rounding would pass for a noise floor.
constexpr double dynamic_range = 1e9, tiniest_power = 1e-36;
constexpr size_t recurrence_rows = 16;
constexpr double silence = 1e-9, noise_depth = 1e-6;
constexpr int fewest_live_rows = 5;

// Returns the rows to go by if a recorder has filled some with zeros, which say nothing of the
// noise. Zeros between short or noiseless stretches are a generator's idle time instead, and are
// the background.
std::vector<int> live_rows(const plane& rows)
{
    const levels loudness = tabulate(rows.rows, [&](size_t row) {
        double total = 0; // far from DC, whose removal leaves a trace in zeros
        for (size_t bin = 0; bin < rows.columns / 4; bin += 4)
            total += rows.row(row)[bin];
        return total;
    });
    const span all = whole(loudness);
    const double least = peak(loudness, all) * silence;
    std::vector<int> live;
    for (const span run : cluster_where(all, 0, 0, [&](int row) { return loudness[row] > least; }))
        if (run != all && width(run) >= fewest_live_rows)
            for (int row = run[0] + (run[0] > 0); row < run[1] - (run[1] < all[1]); row++)
                live.push_back(row);
    if (live.empty())
        return {};
    levels spectrum(rows.columns);
    for (const int row : live)
        for (size_t bin = 0; bin < rows.columns; bin++)
            spectrum[bin] += rows.row(row)[bin];
    if (ranked(spectrum, rows.columns / 4) <= peak(spectrum, whole(spectrum)) * noise_depth)
        return {};
    return live;
}

RFSEI_VECTORISED std::vector<float> loudest_pairs(const plane& rows)
{
    std::vector<float> loudest(rows.columns);
    for (size_t row = 1; row < rows.rows; row++) {
        const float *before = rows.row(row - 1), *after = rows.row(row);
        for (size_t bin = 0; bin < loudest.size(); bin++)
            loudest[bin] = std::max(loudest[bin], before[bin] + after[bin]);
    }
    return loudest;
}

// Sums and counts, in each bin, the rows that are within `reach` of its lowest one.
RFSEI_VECTORISED void
add_lowest(const plane& rows, float reach, float* __restrict sums, float* __restrict counts)
{
    const size_t bins = rows.columns;
    std::vector<float> lowest(bins, INFINITY);
    for (const float* row = rows.powers; row != rows.row(rows.rows); row += bins)
        for (size_t bin = 0; bin < bins; bin++)
            lowest[bin] = std::min(lowest[bin], row[bin]);
    for (const float* row = rows.powers; row != rows.row(rows.rows); row += bins)
        for (size_t bin = 0; bin < bins; bin++) {
            const float is_kept = row[bin] <= lowest[bin] * reach ? 1 : 0;
            sums[bin] += is_kept * row[bin];
            counts[bin] += is_kept;
        }
}

} // namespace

background::background(const epoch& cells, size_t row_frames, const background* last)
    : frames(cells.frames()), mean(cells.bins()),
      d_tall(frames / 4 >= row_frames ? row_frames : cell_area)
{
    require(row_frames >= cell_area && row_frames % cell_area == 0, "rows must be whole cells");
    require(!last || last->mean.size() == mean.size(), "the last background has other bins");
    const std::vector<float> scales(mean.size(), 1.0f / d_tall);
    pool(cells.narrow, scales.data(), loudest_power, d_tall / cell_area, 1, d_powers);
    d_rows = d_powers.size() / mean.size();
    if (frames >= d_tall)
        drop_zeros();
    mean = column_means(rows(), {0, int(d_rows), 0, int(mean.size())});
    for (double& level : mean)
        level *= double(d_rows * d_tall) / frames;
    find_recurring();
    find_quiet();
    fit_floor(last);
    if (frames == cells.frames()) // or else the pauses would be the zeros
        allow_for_pauses(cells.square, floor, row_frames * 3 / 4, quiet);
}

levels background::course(span bins) const
{
    const std::vector<float> ones(mean.size(), 1);
    return row_sums(rows(), ones.data(), {0, int(frames / d_tall), bins[0], bins[1]});
}

void background::drop_zeros()
{
    const int count = frames / d_tall, tall = d_tall;
    const auto live = live_rows(rows().part(0, count));
    if (live.empty())
        return;
    padding = {std::max(live.front() - 1, 0) * tall, std::max(count - live.back() - 2, 0) * tall};
    std::vector<float> kept;
    for (const int row : live)
        kept.insert(kept.end(), rows().row(row), rows().row(row + 1));
    d_powers = kept;
    d_rows = live.size();
    frames = d_rows * d_tall;
}

void background::find_recurring()
{
    recurring = mean;
    if (d_rows < recurrence_rows)
        return;
    const auto loudest = loudest_pairs(rows()); // two rows, since a burst can straddle them
    for (size_t bin = 0; bin < mean.size(); bin++)
        recurring[bin] =
            (mean[bin] * frames - double(loudest[bin]) * d_tall) / (frames - 2 * d_tall);
}

// Averages the rows that noise at the level of the lowest one could have given.
void background::find_quiet()
{
    const size_t count = frames / d_tall, bins = mean.size();
    quiet = mean;
    quiet_frames.assign(bins, std::max(frames - 1.0, 1.0)); // the last frame repeats samples
    if (count >= 2) {
        const double reach =
            rarity(1e-3).limit(d_tall, 1) / rarity(count / (count + 1.0)).limit(d_tall, 1);
        std::vector<float> sums(bins), counts(bins);
        add_lowest(rows().part(0, count), reach, sums.data(), counts.data());
        for (size_t bin = 0; bin < bins; bin++) {
            quiet[bin] = double(sums[bin]) / counts[bin];
            quiet_frames[bin] = counts[bin] * d_tall;
        }
    }
    const double least = std::max(peak(mean, whole(mean)) / dynamic_range, tiniest_power);
    for (double& level : quiet)
        level = std::max(least, level);
}

void background::fit_floor(const background* last)
{
    const int size = quiet.size() / floor_groups;
    const double looks = std::round(average(quiet_frames, whole(quiet)));
    d_fitted_to =
        tabulate(floor_groups, [&](int i) { return average(quiet, {i * size, (i + 1) * size}); });
    const double most = rarity(1e-4).limit(looks / 2, size);
    const auto are_close = [&](double a, double b) { return a < most * b && b < most * a; };
    if (last &&
        std::equal(d_fitted_to.begin(), d_fitted_to.end(), last->d_fitted_to.begin(), are_close)) {
        floor = last->floor;
        d_fitted_to = last->d_fitted_to;
    } else {
        floor = noise_floor(d_fitted_to, quiet.size(), looks);
    }
}

} // namespace gr::rfsei::detector
