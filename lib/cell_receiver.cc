// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/cell_receiver.h>
#include <gnuradio/rfsei/interference.h>

namespace gr::rfsei
{
namespace
{

// Returns the elements in each subframe of the grid.
size_t checked_stride(const matrix& grid, size_t subframes, const std::vector<size_t>& places)
{
    require(subframes && grid.rows() % subframes == 0, "each subframe must have as many symbols");
    const size_t stride = grid.size() / subframes;
    require(!places.empty() && *std::max_element(places.begin(), places.end()) < stride,
            "there must be places, within a subframe");
    return stride;
}

} // namespace

const sample* pilots::sent(int64_t subframe) const
{
    return values[(subframe % frame_subframes + frame_subframes) % frame_subframes];
}

matrix pilots::observe(const matrix& grid, const std::vector<int64_t>& subframes) const
{
    require(values.rows() == frame_subframes && values.columns() == places.size(),
            "each pilot must have a value in each subframe of a frame");
    const size_t stride = checked_stride(grid, subframes.size(), places);
    return {subframes.size(), places.size(), [&](size_t row, size_t pilot) {
                return grid.data()[row * stride + places[pilot]] *
                       std::conj(sent(subframes[row])[pilot]);
            }};
}

cell_receiver::cell_receiver(const cell_layout& layout, matrix grid, std::vector<int64_t> subframes)
    : d_layout(layout), d_grid(std::move(grid)), d_subframes(std::move(subframes))
{
    d_stride = checked_stride(d_grid, d_subframes.size(), layout.broadcast);
    const size_t width = d_grid.columns();
    for (const size_t place : layout.broadcast)
        d_columns.push_back(place % width);
    const auto [first, last] =
        std::minmax_element(layout.broadcast.begin(), layout.broadcast.end());
    std::vector<size_t> broadcast_rows;
    for (size_t i = 0; i < d_subframes.size(); i++)
        if (d_subframes[i] % frame_subframes == 0) {
            d_frames.push_back(i);
            for (size_t symbol = *first / width; symbol <= *last / width; symbol++)
                broadcast_rows.push_back(i * d_stride / width + symbol);
        }
    require(!d_frames.empty(), "there must be a subframe 0");
    turn_down_pulses(d_grid, 0.5, broadcast_rows);
}

void cell_receiver::estimate(size_t ports)
{
    require(ports <= std::min(d_layout.ports.size(), d_layout.filters.size()),
            "each port must have pilots and a filter");
    for (size_t port = d_channels.size(); port < ports; port++) {
        const matrix observed = d_layout.ports[port].observe(d_grid, d_subframes);
        const gains across = d_layout.filters[port].smooth(observed);
        require(across.values.columns() == d_grid.columns(), "a filter must give every column");
        d_channels.push_back(smooth_over_time(across, d_subframes));
    }
}

sample cell_receiver::gain(size_t port, size_t frame, size_t symbol) const
{
    return d_channels[port][d_frames[frame]][d_columns[symbol]];
}

sample cell_receiver::received(size_t frame, size_t symbol) const
{
    return d_grid.data()[d_frames[frame] * d_stride + d_layout.broadcast[symbol]];
}

matrix cell_receiver::equalise(size_t ports, const std::optional<matrix>& rotation)
{
    const size_t frames = d_frames.size(), count = d_columns.size();
    require((ports == 1 || ports == 2 || ports == 4) && count % ports == 0,
            "there must be 1, 2 or 4 ports, among which the symbols divide");
    require(!rotation || (rotation->rows() == frames && rotation->columns() == count),
            "each symbol must have a rotation");
    estimate(ports);
    const matrix values(frames, count, [&](size_t frame, size_t i) {
        return received(frame, i) * (rotation ? std::conj((*rotation)[frame][i]) : 1);
    });
    // Two ports share each pair of symbols, and of four, two take turns (TS 36.211 6.3.4.3).
    return {frames, count, [&](size_t frame, size_t i) {
                const size_t port = ports == 4 ? i / 2 % 2 : 0, other = i ^ 1;
                const sample direct = values[frame][i] * std::conj(gain(port, frame, i));
                if (ports == 1)
                    return direct;
                const sample crossed =
                    std::conj(values[frame][other]) * gain(port + ports / 2, frame, other);
                return i % 2 ? direct - crossed : direct + crossed;
            }};
}

matrix cell_receiver::rebuild(const matrix& sent)
{
    const size_t frames = d_frames.size(), count = d_columns.size(), ports = sent.rows() / frames;
    require(sent.columns() == count, "each place must have a symbol");
    estimate(ports);
    matrix grid(d_grid.rows(), d_grid.columns());
    for (size_t port = 0; port < ports; port++)
        place_pilots(port, grid);
    for (size_t frame = 0; frame < frames; frame++)
        place_broadcast(sent, frame, grid);
    return grid;
}

void cell_receiver::place_pilots(size_t port, matrix& grid) const
{
    const pilots& own = d_layout.ports[port];
    for (size_t pilot = 0; pilot < own.places.size(); pilot++) {
        const size_t place = own.places[pilot], column = place % grid.columns();
        for (size_t i = 0; i < d_subframes.size(); i++)
            grid.data()[i * d_stride + place] =
                d_channels[port][i][column] * own.sent(d_subframes[i])[pilot];
    }
}

// Its level is fitted: it has its own power, and after a gap it is not what was expected.
void cell_receiver::place_broadcast(const matrix& sent, size_t frame, matrix& grid) const
{
    const size_t frames = d_frames.size(), ports = sent.rows() / frames;
    std::vector<sample> expected(d_columns.size());
    sample match = 0;
    float energy = 1e-30f;
    for (size_t i = 0; i < expected.size(); i++) {
        for (size_t port = 0; port < ports; port++)
            expected[i] += sent[port * frames + frame][i] * gain(port, frame, i);
        match += received(frame, i) * std::conj(expected[i]);
        energy += std::norm(expected[i]);
    }
    const sample level = match / energy;
    for (size_t i = 0; i < expected.size(); i++)
        grid.data()[d_frames[frame] * d_stride + d_layout.broadcast[i]] = expected[i] * level;
}

} // namespace gr::rfsei
