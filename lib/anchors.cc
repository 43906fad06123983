// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/anchors.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

constexpr size_t batch_frames = 64; // hold whole cells of every shape, and fit the first cache

RFSEI_VECTORISED bool any_above(const float* values, size_t count, float limit)
{
    int found = 0;
    for (size_t i = 0; i < count; i++)
        found |= values[i] > limit;
    return found;
}

RFSEI_VECTORISED void add_anchors(const char* __restrict found, size_t count, char* anchors)
{
    for (size_t i = 0; i < count; i++)
        anchors[i] |= found[i];
}

// Says, for each of `columns`, whether a cell that overlaps it is above the limit.
RFSEI_VECTORISED std::vector<char>
columns_above(const float* sums, size_t cells, size_t columns, float limit)
{
    std::vector<char> above(columns);
    char* __restrict out = above.data();
    const size_t spread = columns / cells;
    if (spread == 0)
        for (size_t i = 0; i < columns; i++)
            for (size_t cell = square_side * i; cell < square_side * (i + 1); cell++)
                out[i] |= sums[cell] > limit;
    else if (spread == 1)
        for (size_t i = 0; i < columns; i++)
            out[i] = sums[i] > limit;
    else
        for (size_t cell = 0; cell < cells; cell++)
            if (sums[cell] > limit)
                for (size_t i = 0; i < spread; i += square_side)
                    std::fill_n(out + cell * spread + i, square_side, true);
    return above;
}

} // namespace

anchor_grid::anchor_grid(const plane& brief, const std::vector<float>& scales, float most_gain)
    : d_brief(brief), d_scales(scales), d_rows((brief.rows + square_side - 1) / square_side),
      d_columns(brief.columns * cell_area / square_side), d_most_gain(most_gain),
      d_gains(brief.rows)
{
}

void anchor_grid::mark(const plane& from,
                       const std::vector<float>& scales,
                       float cap,
                       size_t cell_rows,
                       size_t cell_columns,
                       float limit)
{
    const size_t cells = from.columns / cell_columns, batch_rows = batch_frames / from.row_frames;
    const int cell_frames = cell_rows * from.row_frames;
    limit *= cell_rows * cell_columns;
    for (size_t first = 0; first < from.rows; first += batch_rows) {
        const plane batch = from.part(first, batch_rows);
        const size_t count = (batch.rows + cell_rows - 1) / cell_rows * cells;
        pool(batch, scales.data(), cap, cell_rows, cell_columns, d_sums);
        if (!any_above(d_sums.data(), count, limit))
            continue;
        int frame = first * from.row_frames;
        for (size_t done = 0; done < count; done += cells, frame += cell_frames)
            if (any_above(&d_sums[done], cells, limit))
                mark_row(&d_sums[done], cells, {frame, frame + cell_frames}, limit);
    }
}

void anchor_grid::mark_row(const float* sums, size_t cells, span frames, float limit)
{
    const float common = gain(frames);
    const bool is_all_raised = common > d_most_gain && size_t(width(frames)) <= square_side;
    const auto above = columns_above(sums, cells, d_columns, is_all_raised ? -1 : limit * common);
    d_anchors.resize(d_rows * d_columns);
    const size_t end_row = std::min((frames[1] + square_side - 1) / square_side, d_rows);
    for (size_t row = frames[0] / square_side; row < end_row; row++)
        add_anchors(above.data(), d_columns, &d_anchors[row * d_columns]);
}

float anchor_grid::gain(span frames)
{
    const size_t first = frames[0] - frames[0] % batch_frames, eighth = d_brief.columns / 8;
    if (d_gains[first] == 0) {
        const plane batch = d_brief.part(first, batch_frames);
        pool(batch, d_scales.data(), INFINITY, 1, eighth, d_eighths);
        for (size_t frame = 0; frame < batch.rows; frame++) {
            const float* sums = &d_eighths[8 * frame];
            d_gains[first + frame] = std::max(1.f, *std::min_element(sums, sums + 8) / eighth);
        }
    }
    const size_t end = std::min<size_t>(frames[1], d_gains.size());
    return *std::max_element(d_gains.begin() + frames[0], d_gains.begin() + end);
}

std::vector<box> anchor_grid::boxes(int least_gap, double gap_share) const
{
    const int columns = d_columns, rows = d_anchors.size() / d_columns;
    std::vector<box> runs;
    std::vector<size_t> parents;
    const auto root = [&](size_t run) {
        while (parents[run] != run)
            run = parents[run] = parents[parents[run]];
        return run;
    };

    size_t above = 0;
    for (int row = 0; row < rows; row++) {
        const size_t here = runs.size();
        for (const auto [first, end] :
             cluster(&d_anchors[row * d_columns], columns, least_gap, gap_share)) {
            parents.push_back(runs.size());
            runs.push_back({row, row + 1, first, end});
            while (above < here && runs[above][3] < first)
                above++;
            for (size_t other = above; other < here && runs[other][2] <= end; other++) {
                const size_t ours = root(runs.size() - 1), theirs = root(other);
                parents[std::max(ours, theirs)] = std::min(ours, theirs);
            }
        }
        above = here;
    }

    // A root comes before its runs, so going backwards completes it before it is reached.
    std::vector<box> boxes;
    for (size_t run = runs.size(); run-- > 0;) {
        box& whole = runs[root(run)];
        whole = {whole[0],
                 std::max(whole[1], runs[run][1]),
                 std::min(whole[2], runs[run][2]),
                 std::max(whole[3], runs[run][3])};
        if (parents[run] == run)
            boxes.push_back(whole);
    }
    std::reverse(boxes.begin(), boxes.end());
    return boxes;
}

} // namespace gr::rfsei::detector
