// SPDX-License-Identifier: GPL-3.0-or-later
#include "matrix_caster.h"

#include <gnuradio/rfsei/symbols.h>

namespace gr::rfsei
{
namespace
{

const binding bind_symbols([](py::module_& module) {
    module.def("demodulate",
               [](const array<sample>& samples,
                  const array<double>& bodies,
                  const array<int64_t>& subcarriers,
                  size_t size,
                  double lead,
                  double frequency,
                  double shift) {
                   std::vector<py::ssize_t> shape(bodies.shape(), bodies.shape() + bodies.ndim());
                   shape.push_back(subcarriers.size());
                   array<sample> grid(shape);
                   const size_t count = samples.size();
                   const auto rows = flat(bodies);
                   const auto columns = flat(subcarriers);
                   const ofdm_format format{size, lead, frequency, shift};
                   without_gil(rows.size() * size, [&] {
                       demodulate(
                           samples.data(), count, format, rows, columns, grid.mutable_data());
                   });
                   return grid;
               });
    module.def("subtract",
               [](py::array samples,
                  const array<double>& bodies,
                  const array<int64_t>& subcarriers,
                  size_t size,
                  double prefix,
                  double frequency,
                  double shift,
                  const array<sample>& grid) {
                   require(grid.size() == bodies.size() * subcarriers.size(),
                           "the grid must have each symbol and subcarrier");
                   require(py::isinstance<array<sample>>(samples),
                           "the samples must be complex64, in a row");
                   auto* changed = static_cast<sample*>(samples.mutable_data());
                   const size_t count = samples.size();
                   const auto rows = flat(bodies);
                   const auto columns = flat(subcarriers);
                   const ofdm_format format{size, prefix, frequency, shift};
                   without_gil(rows.size() * size, [&] {
                       subtract(changed, count, format, rows, columns, grid.data());
                   });
               });
    module.def("frame_powers", [](const array<sample>& samples, size_t size, size_t frames) {
        require(size >= 1 && frames >= 1, "a row must have a frame, and a frame a sample");
        require(size <= 1 << 24, "a frame has at most 2^24 samples");
        const size_t count = samples.size(), rows = count / size / frames;
        array<float> powers({rows, size});
        without_gil([&] {
            frame_powers(samples.data(), count, size, frames, rows, powers.mutable_data());
        });
        return powers;
    });
    module.def("fold_products", [](const array<sample>& samples, size_t lag, size_t period) {
        const size_t count = samples.size();
        array<sample> sums(period);
        without_gil(
            [&] { fold_products(samples.data(), count, lag, period, sums.mutable_data()); });
        return sums;
    });
});

} // namespace
} // namespace gr::rfsei
