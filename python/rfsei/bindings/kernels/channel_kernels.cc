// SPDX-License-Identifier: GPL-3.0-or-later
#include "matrix_caster.h"

#include <gnuradio/rfsei/interference.h>
#include <gnuradio/rfsei/wiener.h>

namespace gr::rfsei
{
namespace
{

const binding bind_wiener([](py::module_& module) {
    py::class_<delay_filter>(module, "DelayFilter")
        .def(py::init<const matrix&, const matrix&, const matrix&>())
        .def("strongest_path", &delay_filter::strongest_path)
        .def("smooth",
             [](const delay_filter& self,
                const matrix& observed,
                const std::optional<std::vector<int64_t>>& subframes) {
                 const gains across = self.smooth(observed);
                 return subframes ? smooth_over_time(across, *subframes) : across.values;
             });
    module.def("residual_frequency", &residual_frequency);
});

const binding bind_interference([](py::module_& module) {
    module.def("find_tones", [](const array<sample>& samples, size_t size, double passband) {
        return without_gil(8 * size,
                           [&] { return find_tones(series::of(samples), size, passband); });
    });
    module.def("without_pulses", [](matrix grid) {
        turn_down_pulses(grid, 0.5);
        return grid;
    });
});

} // namespace
} // namespace gr::rfsei
