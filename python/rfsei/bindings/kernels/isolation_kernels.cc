// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/clipping.h>
#include <gnuradio/rfsei/envelope.h>
#include <gnuradio/rfsei/welch.h>

namespace gr::rfsei
{
namespace
{

const binding bind_isolation([](py::module_& module) {
    module.def("clipped_share", [](const array<sample>& samples) {
        return clipped_share(samples.data(), samples.size());
    });
    module.def("time_on",
               [](const array<sample>& samples, size_t step, double limit, double depth) {
                   const size_t count = samples.size();
                   const time_on on = without_gil(count / 4, [&] {
                       return find_time_on(samples.data(), count, step, limit, depth);
                   });
                   return py::make_tuple(on.first, on.last, on.count, on.power);
               });
    module.def("welch", [](const array<sample>& samples, uint16_t size, uint32_t spacing) {
        require(size && spacing && size <= samples.size(), "the samples must hold a frame");
        const size_t count = (samples.size() - size) / spacing + 1;
        const auto spectrum = without_gil(
            count * size / 4, [&] { return welch(samples.data(), size, spacing, count); });
        return py::make_tuple(array<double>(size, spectrum.data()), count);
    });
});

} // namespace
} // namespace gr::rfsei
