// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/nr_outline.h>
#include <gnuradio/rfsei/series.h>

#include <numeric>

namespace gr::rfsei::ssb
{
namespace
{

constexpr size_t pss_rows = 2, pbch_rows = outline_rows - pss_rows;
constexpr size_t pss_columns = 7, gap_columns = 3;
constexpr size_t around_rows = pbch_rows + 1; // as many as the PBCH's, one row away from the block
constexpr float noise_deviation = 0.177;      // of log(1 + x / median), where x is a cell of noise
constexpr float leeway = 1.5;      // deviations by which noise may spoil the small parts at no cost
constexpr size_t level_rows = 256; // that measure a column's usual level, roughly

RFSEI_FUSED void add_scaled(const float* values, float factor, size_t count, float* __restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += values[i] * factor;
}

RFSEI_FUSED void add_bins(const float* bins, size_t cell_bins, size_t count, float* __restrict sums)
{
    for (size_t bin = 0; bin < cell_bins; bin++)
        for (size_t i = 0; i < count; i++)
            sums[i] += bins[cell_bins == 1   ? i
                            : cell_bins == 2 ? 2 * i + bin
                                             : cell_bins * i + bin];
}

std::vector<float> usual_levels(picture& cells)
{
    const size_t stride = std::max<size_t>(cells.rows / level_rows, 1) | 1;
    std::vector<float> column((cells.rows + stride - 1) / stride), usual(cells.columns);
    for (size_t i = 0; i < cells.columns; i++) {
        for (size_t row = 0; row < column.size(); row++)
            column[row] = cells[row * stride][i];
        quantiles(column, 1, &usual[i]);
    }
    const float mean = std::reduce(cells.values.begin(), cells.values.end()) / cells.values.size();
    for (float& level : usual)
        level = std::max(level, 1e-6f * mean + 1e-30f);
    return usual;
}

// Says how far each cell is above the usual level of its column, with `around_rows` of zeros on
// both sides. The logarithm keeps one strong burst from passing for a whole outline.
picture deviations(picture& cells, size_t period_rows)
{
    const size_t columns = cells.columns;
    const auto usual = usual_levels(cells);
    std::vector<float> means(columns);
    for (size_t row = 0; row < cells.rows; row++) {
        add_scaled(usual.data(), 1, columns, cells[row]);
        take_logs(cells[row], columns, 1, 0, 1);
        add_scaled(cells[row], 1.0f / cells.rows, columns, means.data());
    }
    const size_t span =
        std::min(period_rows + outline_rows, cells.rows); // a block on the fold is whole
    picture folded(span + 2 * around_rows, columns);
    for (size_t row = 0; row < span; row++) {
        const size_t count = (cells.rows - 1 - row) / period_rows + 1;
        const float weight = 1 / (noise_deviation * std::sqrt(count));
        add_scaled(means.data(), -weight * count, columns, folded[around_rows + row]);
        for (size_t later = row; later < cells.rows; later += period_rows)
            add_scaled(cells[later], weight, columns, folded[around_rows + row]);
    }
    return folded;
}

template <size_t count> RFSEI_INLINED float mean(const float* values, size_t stride = 1)
{
    float sum = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        sum += values[i * stride];
    return sum * (1.0f / count);
}

// Returns the mean of the PBCH's shape, from each place on.
RFSEI_FUSED std::vector<float> wide_means(const picture& levels)
{
    std::vector<float> across(levels.values.size()), both(across.size());
    for (size_t i = 0; i + outline_columns <= across.size(); i++)
        across[i] = mean<outline_columns>(&levels.values[i]);
    for (size_t i = 0; i < across.size() - (pbch_rows - 1) * levels.columns; i++)
        both[i] = mean<pbch_rows>(&across[i], levels.columns);
    return both;
}

RFSEI_FUSED void score_row(
    const float* levels, const float* wide, size_t pitch, size_t count, float* __restrict scores)
{
    constexpr float pbch_cells = pbch_rows * outline_columns, pss_cells = pss_rows * pss_columns;
    constexpr float gap_cells = 2 * pss_rows * gap_columns, cells = pbch_cells + pss_cells;
    constexpr size_t middle = (outline_columns - pss_columns) / 2,
                     right = outline_columns - gap_columns;
    const float *before = wide - around_rows * pitch, *after = wide + (outline_rows + 1) * pitch;
    for (size_t i = 0; i < count; i++) {
        const float *upper = levels + i, *lower = upper + pitch;
        const float pss =
            (mean<pss_columns>(upper + middle) + mean<pss_columns>(lower + middle)) / 2;
        const float gaps = (mean<gap_columns>(upper) + mean<gap_columns>(upper + right) +
                            mean<gap_columns>(lower) + mean<gap_columns>(lower + right)) /
                           4;
        const float whole =
            (wide[pss_rows * pitch + i] * pbch_cells + pss * pss_cells) * (1 / cells);
        const float level = std::min(whole, pss + leeway / std::sqrt(pss_cells)) -
                            std::max(gaps - leeway / std::sqrt(gap_cells), 0.0f);
        // Data lasts longer than a block, but may also surround one, so this only lowers a score.
        const float around = std::max(before[i], after[i]) - leeway / std::sqrt(pbch_cells);
        scores[i] =
            (level - std::min(std::max(around, 0.0f), std::abs(level) / 2)) * std::sqrt(cells);
    }
}

} // namespace

picture pool(const float* powers,
             size_t rows,
             size_t bins,
             size_t cell_rows,
             size_t cell_bins,
             size_t first,
             size_t columns)
{
    require(cell_rows && cell_bins && first <= bins / cell_bins &&
                columns <= bins / cell_bins - first,
            "the cells must lie within the powers");
    picture cells(rows / cell_rows, columns);
    for (size_t row = 0; row < cells.rows * cell_rows; row++)
        add_bins(
            powers + row * bins + first * cell_bins, cell_bins, columns, cells[row / cell_rows]);
    return cells;
}

picture outline_scores(picture cells, size_t period_rows)
{
    require(period_rows >= 1, "a period must have a row");
    if (cells.rows < outline_rows || cells.columns < outline_columns)
        return {0, 0};
    picture levels = deviations(cells, std::min(period_rows, cells.rows));
    const auto wide = wide_means(levels);
    picture scores(levels.rows - 2 * around_rows - outline_rows + 1,
                   cells.columns - outline_columns + 1);
    for (size_t row = 0; row < scores.rows; row++) {
        const size_t top = (around_rows + row) * levels.columns;
        score_row(&levels.values[top], &wide[top], levels.columns, scores.columns, scores[row]);
    }
    return scores;
}

} // namespace gr::rfsei::ssb
