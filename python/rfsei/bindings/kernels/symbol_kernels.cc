// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/symbols.h>

namespace gr::rfsei
{
namespace
{

template <typename T> std::vector<T> flat(const array<T>& values)
{
    return {values.data(), values.data() + values.size()};
}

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
                   without_gil([&] {
                       demodulate(
                           samples.data(), count, format, rows, columns, grid.mutable_data());
                   });
                   return grid;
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
