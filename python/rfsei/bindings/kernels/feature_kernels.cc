// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/activity.h>
#include <gnuradio/rfsei/features.h>
#include <gnuradio/rfsei/moments.h>

namespace gr::rfsei
{
namespace
{

const binding bind_features([](py::module_& module) {
    module.def("features", [](const array<sample>& samples, double rate, double bandwidth_hz) {
        array<float> out(features::size);
        without_gil([&] {
            features::extract(series::of(samples), rate, bandwidth_hz, out.mutable_data());
        });
        return out;
    });
    module.def("active_span", [](const array<sample>& samples) {
        const activity found = without_gil([&] { return find_activity(series::of(samples)); });
        return py::slice(found.start, found.stop, 1);
    });
    module.def("power_spectrum", [](const array<sample>& samples, size_t size) {
        require(size <= 1 << 24, "a spectrum has at most 2^24 bins");
        const auto powers = without_gil([&] { return power_spectrum(series::of(samples), size); });
        return array<float>(size, powers.data());
    });
    module.def("quantiles", [](const std::vector<float>& values, size_t count) {
        array<float> out(count);
        without_gil([&] { quantiles(values, count, out.mutable_data()); });
        return out;
    });
});

const binding bind_moments([](py::module_& module) {
    module.def("sum_moments",
               [](const array<sample>& samples,
                  const std::vector<size_t>& lags,
                  double step,
                  size_t count,
                  size_t length,
                  size_t points) {
                   require(step > 0 && std::isfinite(step), "runs need a positive step");
                   require(length >= 1 && length <= 1 << 24, "a run has 1 to 2^24 samples");
                   require(points <= 1 << 24, "there are at most 2^24 points");
                   array<float> sums({moment_count, points});
                   array<sample> products({lags.size(), points});
                   const size_t size = samples.size();
                   without_gil([&] {
                       sum_moments(samples.data(),
                                   size,
                                   {step, count, length, points},
                                   lags,
                                   sums.mutable_data(),
                                   products.mutable_data());
                   });
                   return py::make_tuple(sums, products);
               });
});

} // namespace
} // namespace gr::rfsei
