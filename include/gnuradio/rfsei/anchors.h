// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/planes.h>

namespace gr::rfsei::detector
{

// Collects the cells of several shapes that exceed their limits, on the grid of the square plane.
class anchor_grid
{
public:
    // `scales` make each column of the brief plane read 1 between bursts. Limits rise with the
    // least raised eighth of the band. Where that is raised by over `most_gain`, the whole row is
    // marked.
    anchor_grid(const plane& brief, const std::vector<float>& scales, float most_gain);

    // Marks the cells whose mean, pooled as by pool(), exceeds the limit.
    void mark(const plane& from,
              const std::vector<float>& scales,
              float cap,
              size_t cell_rows,
              size_t cell_columns,
              float limit);

    // Clusters each row, and returns the bounds of the clusters that touch from row to row.
    std::vector<box> boxes(int least_gap, double gap_share) const;

private:
    void mark_row(const float* sums, size_t cells, span frames, float limit);
    float gain(span frames);

    plane d_brief;
    std::vector<float> d_scales;
    size_t d_rows;
    size_t d_columns;
    float d_most_gain;
    std::vector<float> d_gains;  // per frame; 0 until it is needed
    std::vector<char> d_anchors; // empty until there is one
    std::vector<float> d_sums, d_eighths;
};

} // namespace gr::rfsei::detector
