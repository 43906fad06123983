// SPDX-License-Identifier: GPL-3.0-or-later
#include "matrix_caster.h"

#include <gnuradio/rfsei/screening.h>
#include <gnuradio/rfsei/snippets.h>

namespace gr::rfsei
{
namespace
{

// Returns the scores, and what else the screen writes for each step and band.
template <typename Pattern, typename Screen>
py::tuple screened(const array<sample>& samples,
                   const window_plan& plan,
                   const Pattern& pattern,
                   Screen screen)
{
    const size_t count = samples.size();
    array<float> scores({plan.steps, plan.bands});
    array<int32_t> variants({plan.steps, plan.bands});
    without_gil([&] {
        screen(
            samples.data(), count, plan, pattern, scores.mutable_data(), variants.mutable_data());
    });
    return py::make_tuple(scores, variants);
}

const binding bind_screening([](py::module_& module) {
    py::class_<window_plan>(module, "WindowPlan")
        .def(py::init<size_t, size_t, double, size_t, size_t, size_t, size_t>());
    module.def(
        "screen_chirps",
        [](const array<sample>& samples, const window_plan& plan, const array<sample>& chirps) {
            return screened(samples, plan, flat(chirps), screen_chirps);
        });
    module.def(
        "screen_repeats",
        [](const array<sample>& samples, const window_plan& plan, const array<float>& cover) {
            return screened(samples, plan, flat(cover), screen_repeats);
        });
    module.def("snippets",
               [](const array<sample>& samples,
                  const std::vector<double>& starts,
                  size_t width,
                  const resampler& to,
                  double offset_hz) {
                   return without_gil(
                       [&] { return snippets(series::of(samples), starts, width, to, offset_hz); });
               });
});

} // namespace
} // namespace gr::rfsei
