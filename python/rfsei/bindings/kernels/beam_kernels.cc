// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/beams.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

antenna_samples viewed(const array<sample>& samples)
{
    require(samples.ndim() == 2, "the samples must have one row per antenna");
    return {samples.data(), size_t(samples.shape(0)), size_t(samples.shape(1))};
}

cell_grid checked(size_t size, size_t tall, size_t wide)
{
    require(size >= 2 && size % 2 == 0, "a frame must have an even number of samples");
    require(size <= 1 << 24 && tall <= 1 << 24, "a frame or a cell is too long");
    require(tall >= 1 && wide >= 1 && size % wide == 0, "cells must divide the frames evenly");
    return {size, tall, wide};
}

const binding bind_beams([](py::module_& module) {
    module.def("antenna_rows",
               [](const array<sample>& frames,
                  const std::vector<size_t>& channels,
                  const std::vector<sample>& offsets,
                  const std::vector<float>& scales,
                  py::array_t<sample, py::array::c_style> out,
                  size_t at) {
                   require(frames.ndim() == 2, "the frames must have one column per channel");
                   const size_t count = frames.shape(0), stride = frames.shape(1);
                   require(offsets.size() == channels.size() && scales.size() == channels.size() &&
                               out.ndim() == 2 && size_t(out.shape(0)) == channels.size(),
                           "each channel must have an offset, a scale and a row");
                   const size_t length = out.shape(1);
                   require(at <= length && count <= length - at, "the frames must fit the rows");
                   for (const size_t channel : channels)
                       require(channel < stride, "there is no such channel");
                   sample* rows = out.mutable_data();
                   without_gil([&] {
                       constexpr size_t step = 1024; // frames, which stay in the cache
                       for (size_t first = 0; first < count; first += step)
                           for (size_t row = 0; row < channels.size(); row++)
                               pick_antenna(frames.data() + first * stride + channels[row],
                                            stride,
                                            std::min(step, count - first),
                                            offsets[row],
                                            scales[row],
                                            rows + row * length + at + first);
                   });
                   return out;
               });
    module.def("cell_covariances",
               [](const array<sample>& samples, size_t size, size_t tall, size_t wide) {
                   const auto in = viewed(samples);
                   const auto grid = checked(size, tall, wide);
                   array<sample> out(
                       {grid.rows(in.count), grid.columns(), in.antennas, in.antennas});
                   without_gil([&] { cell_covariances(in, grid, out.mutable_data()); });
                   return out;
               });
    module.def("cell_beams",
               [](const array<sample>& samples,
                  size_t size,
                  size_t tall,
                  size_t wide,
                  const array<uint16_t>& choices,
                  const array<sample>& weights) {
                   const auto in = viewed(samples);
                   const auto grid = checked(size, tall, wide);
                   require(size_t(choices.size()) == grid.rows(in.count) * grid.columns(),
                           "each cell must have a choice");
                   require(weights.ndim() == 3 && size_t(weights.shape(2)) == in.antennas,
                           "the weights must be by choice, beam and antenna");
                   require(*std::max_element(choices.data(), choices.data() + choices.size()) <
                               weights.shape(0),
                           "each choice must have weights");
                   const size_t beams = weights.shape(1);
                   array<sample> out({beams, in.count});
                   without_gil([&] {
                       cell_beams(
                           in, grid, choices.data(), weights.data(), beams, out.mutable_data());
                   });
                   return out;
               });
});

} // namespace
} // namespace gr::rfsei
