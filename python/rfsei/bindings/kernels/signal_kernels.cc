// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/correlator.h>
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/peaks.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/viterbi.h>

namespace gr::rfsei
{
namespace
{

const binding bind_correlator([](py::module_& module) {
    py::class_<correlator>(module, "Correlator")
        .def(py::init([](const array<sample>& waveforms) {
            require(waveforms.ndim() == 2, "waveforms are the rows of a matrix");
            return correlator(waveforms.data(), waveforms.shape(0), waveforms.shape(1));
        }))
        .def("search",
             [](const correlator& self,
                const array<sample>& samples,
                const std::vector<double>& frequencies,
                size_t period) {
                 const size_t count = samples.size();
                 array<float> scores({self.count(), self.lags(count, period)});
                 array<int32_t> winners({self.count(), self.lags(count, period)});
                 without_gil(count * self.count() * frequencies.size(), [&] {
                     self.search(samples.data(),
                                 count,
                                 frequencies,
                                 period,
                                 scores.mutable_data(),
                                 winners.mutable_data());
                 });
                 return py::make_tuple(scores, winners);
             });
    module.def("peaks",
               [](const array<float>& scores, float threshold, size_t spacing, size_t limit) {
                   require(scores.ndim() == 2, "scores are the rows of a matrix");
                   return peaks(
                       scores.data(), scores.shape(0), scores.shape(1), threshold, spacing, limit);
               });
});

const binding bind_resampler([](py::module_& module) {
    module.attr("WIDEST_PASSBAND") = resampler::widest_passband;
    py::class_<resampler>(module, "Resampler")
        .def(py::init<double, double, double>())
        .def("apply",
             [](const resampler& self, const array<sample>& samples, double offset_hz, sample dc) {
                 const size_t count = samples.size();
                 array<sample> out(self.length(count));
                 sample* written = out.mutable_data();
                 without_gil(count + out.size(),
                             [&] { self.write(samples.data(), count, offset_hz, dc, written); });
                 return out;
             });
    module.def("rotate", [](const array<sample>& samples, double frequency) {
        const size_t count = samples.size();
        array<sample> out(count);
        without_gil(count / 4,
                    [&] { rotate(samples.data(), count, frequency, out.mutable_data()); });
        return out;
    });
});

const binding bind_fft([](py::module_& module) {
    module.def("transform", [](const array<sample>& rows, size_t size, bool inverse, float scale) {
        require(rows.ndim() >= 1, "there must be an axis to transform");
        std::vector<size_t> shape(rows.shape(), rows.shape() + rows.ndim());
        const size_t length = std::exchange(shape.back(), size);
        fft plan(size, inverse ? fft::inverse : fft::forward);
        array<sample> out(shape);
        const size_t count = out.size();
        without_gil(count, [&] {
            for (size_t row = 0; row < count / size; row++) {
                plan.load(rows.data() + row * length, length, 0);
                plan.execute();
                std::transform(plan.out(),
                               plan.out() + size,
                               out.mutable_data() + row * size,
                               [=](sample value) { return value * scale; });
            }
        });
        return out;
    });
});

const binding bind_energy([](py::module_& module) {
    module.def("energy", [](const array<sample>& samples) {
        const size_t count = samples.size();
        return without_gil(count / 16, [&] { return energy(samples.data(), count); });
    });
});

const binding bind_viterbi([](py::module_& module) {
    py::class_<viterbi>(module, "Viterbi")
        .def(py::init<unsigned, const std::vector<unsigned>&>())
        .def("decode", [](const viterbi& self, const std::vector<float>& soft, bool tail_biting) {
            return self.decode(
                soft, tail_biting ? viterbi::ends::tail_biting : viterbi::ends::terminated);
        });
});

} // namespace
} // namespace gr::rfsei
