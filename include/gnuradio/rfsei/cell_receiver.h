// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/wiener.h>

#include <optional>

// In a cell's grid, each subframe has a row for each symbol that is read, and a column for each
// subcarrier. A place counts elements from the start of its subframe.
namespace gr::rfsei
{

constexpr int64_t frame_subframes = 10;

// One antenna port's reference signal.
struct pilots {
    std::vector<size_t> places;
    matrix values; // [subframe of a frame][pilot]

    const sample* sent(int64_t subframe) const;
    // Returns the channel's gains[subframe][pilot].
    matrix observe(const matrix& grid, const std::vector<int64_t>& subframes) const;
};

struct cell_layout {
    std::vector<pilots> ports;
    std::vector<delay_filter> filters; // from each port's pilots to every column
    std::vector<size_t> broadcast;     // its places in subframe 0
};

// Equalises the broadcast channel of an LTE or NB-IoT cell by its pilots, and rebuilds both.
class cell_receiver
{
public:
    // The subframes hold every pilot. The layout must outlive this.
    cell_receiver(const cell_layout& layout, matrix grid, std::vector<int64_t> subframes);

    size_t size() const { return d_grid.size(); }

    // Returns symbols[frame][symbol], each weighted by its reliability. A rotation of that shape
    // was applied after the precoding.
    matrix equalise(size_t ports, const std::optional<matrix>& rotation);

    // Returns the grid that the pilots and the broadcast channel make, given sent[port,
    // frame][symbol].
    matrix rebuild(const matrix& sent);

private:
    void estimate(size_t ports);
    void place_pilots(size_t port, matrix& grid) const;
    void place_broadcast(const matrix& sent, size_t frame, matrix& grid) const;
    sample gain(size_t port, size_t frame, size_t symbol) const;
    sample received(size_t frame, size_t symbol) const;

    const cell_layout& d_layout;
    matrix d_grid;
    std::vector<int64_t> d_subframes;
    size_t d_stride;                // elements in a subframe
    std::vector<size_t> d_frames;   // which of the subframes each one's first is
    std::vector<size_t> d_columns;  // of the broadcast channel's symbols
    std::vector<matrix> d_channels; // [port][subframe][column]
};

} // namespace gr::rfsei
