// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <array>
#include <cstdint>
#include <vector>

namespace gr::rfsei
{

using span = std::array<int, 2>; // first, and one past the last
using box = std::array<int, 4>;  // a span of rows, then a span of columns

inline int width(span part)
{
    return part[1] - part[0];
}

// Martone and Ranney's grouping: anchors join into clusters, and neighbouring clusters merge for as
// long as a gap is at most `least_gap`, or `gap_share` of the wider one and of four times the
// narrower. That last keeps a wide cluster from gathering up all its small neighbours.
std::vector<span> cluster(const char* anchors, int count, int least_gap, double gap_share);

// As cluster(), for the places within a span that pass a test.
template <typename Test>
std::vector<span> cluster_where(span within, int least_gap, double gap_share, Test test)
{
    std::vector<char> anchors(width(within));
    for (int i = 0; i < width(within); i++)
        anchors[i] = test(within[0] + i);
    auto clusters = cluster(anchors.data(), width(within), least_gap, gap_share);
    for (span& found : clusters)
        found = {found[0] + within[0], found[1] + within[0]};
    return clusters;
}

// Summed powers, stored row by row, with one factor per column that makes its background read 1.
struct plane {
    const float* powers;
    const float* scales;
    size_t rows;
    size_t columns;
};

// The mean of the scaled powers, each capped, over cells of several rows and columns. Rows missing
// from the last cells count as zeros.
void pool(const plane& from, float cap, size_t cell_rows, size_t cell_columns, float* out);

// Collects the cells of several shapes that exceed their limits on one grid, of 4 frames by 4 bins.
class anchor_grid
{
public:
    static constexpr size_t side = 4;

    // `frames` has a row per frame, and must outlive the grid. Limits rise with the least raised
    // eighth of the band. Where that is raised by over `most_gain`, the whole row is marked.
    anchor_grid(const plane& frames, size_t bins, float most_gain);

    // Each row of the plane spans `row_frames`. Cells are pooled as by pool().
    void mark(const plane& from,
              size_t row_frames,
              float cap,
              size_t cell_rows,
              size_t cell_columns,
              float limit);

    // Clusters each row, and returns the bounds of the clusters that touch from row to row.
    std::vector<box> boxes(int least_gap, double gap_share) const;

private:
    float gain(size_t first_frame, size_t end_frame);

    plane d_frames;
    size_t d_rows;
    size_t d_columns;
    float d_most_gain;
    std::vector<float> d_gains;  // per frame; 0 until it is needed
    std::vector<char> d_anchors; // empty until there is one
};

} // namespace gr::rfsei
