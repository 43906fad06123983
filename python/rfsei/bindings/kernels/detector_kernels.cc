// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/bands.h>
#include <gnuradio/rfsei/binner.h>
#include <gnuradio/rfsei/bursts.h>
#include <gnuradio/rfsei/separation.h>

#include <tuple>

namespace gr::rfsei::detector
{
namespace
{

using powers = py::array_t<float, py::array::c_style>;

using kept_samples = py::array_t<sample, py::array::c_style>;

// The planes are written to, so they must not be converted copies.
binner::planes with_room(const binner& self, const py::list& given, size_t frame, size_t more)
{
    require(given.size() == 3, "there must be three planes");
    std::array<float*, 3> starts;
    for (size_t i = 0; i < starts.size(); i++) {
        require(powers::check_(given[i]), "a plane must be contiguous floats");
        auto cells = given[i].cast<powers>();
        const size_t room = cells.size() / self.size() * cell_area;
        require(frame <= room && more <= room - frame, "the planes are too small");
        starts[i] = cells.mutable_data();
    }
    return {starts[0], starts[1], starts[2]};
}

// Checks the places that `count` samples will go to, calls `push` with them, and counts the frames.
template <typename Push>
size_t pushed(
    binner& self, size_t count, kept_samples& copy, const py::list& given, size_t frame, Push push)
{
    const size_t frames = self.frames_after(count);
    const auto out = with_room(self, given, frame, frames);
    require(size_t(copy.size()) == count, "the copy must be as long as the samples");
    sample* kept = copy.mutable_data();
    without_gil(count, [&] { push(count, kept, out); });
    return frames;
}

size_t push(binner& self,
            const array<sample>& samples,
            kept_samples& copy,
            const py::list& given,
            size_t frame)
{
    const void* bytes = samples.py::array::data();
    return pushed(
        self, samples.size(), copy, given, frame, [&](size_t count, sample* kept, auto out) {
            self.push(bytes, count, kept, out, frame);
        });
}

size_t push_packed(binner& self,
                   const array<int16_t>& pairs,
                   kept_samples& copy,
                   const py::list& given,
                   size_t frame,
                   float full_scale)
{
    return pushed(
        self, pairs.size() / 2, copy, given, frame, [&](size_t count, sample* kept, auto out) {
            self.push_packed(pairs.data(), count, full_scale, kept, out, frame);
        });
}

const binding bind_binner([](py::module_& module) {
    using namespace py::literals;
    py::class_<binner>(module, "Binner")
        .def(py::init<size_t, size_t>())
        .def_property_readonly("dc", &binner::dc)
        .def("push", push, "samples"_a, "copy"_a.noconvert(), "planes"_a, "frame"_a)
        .def("push_packed",
             push_packed,
             "pairs"_a,
             "copy"_a.noconvert(),
             "planes"_a,
             "frame"_a,
             "full_scale"_a)
        .def("finish",
             [](binner& self, const array<sample>& samples, const py::list& given, size_t frame) {
                 require(size_t(samples.size()) == self.size(), "the last frame must be whole");
                 self.finish(samples.data(), with_room(self, given, frame, 1), frame);
             });
});

using planes = std::array<powers, 3>; // brief, square and narrow

epoch as_epoch(const planes& given)
{
    require(given[0].ndim() == 2 && given[0].size(), "a plane must have rows and columns");
    const size_t frames = given[0].shape(0), bins = given[0].shape(1) * cell_area;
    require(bins >= 128 && !(bins & (bins - 1)), "the bins must be a power of two, from 128");
    const auto checked = [&](const powers& cells, size_t tall) -> plane {
        const size_t rows = (frames + tall - 1) / tall, columns = bins * tall / cell_area;
        require(size_t(cells.size()) == rows * columns, "the planes must be of one epoch");
        return {cells.data(), rows, columns, tall};
    };
    return {checked(given[0], 1), checked(given[1], square_side), checked(given[2], cell_area)};
}

span within(const background& over, span bins, int least_width = 1)
{
    require(0 <= bins[0] && bins[0] <= bins[1] && width(bins) >= least_width &&
                bins[1] <= int(over.floor.size()),
            "the band lies outside the bins");
    return bins;
}

template <levels background::* member> array<double> copied(const background& self)
{
    return array<double>((self.*member).size(), (self.*member).data());
}

const binding bind_background([](py::module_& module) {
    py::class_<background>(module, "Background")
        .def(py::init([](const planes& given, uint16_t row_frames, const background* last) {
            const epoch cells = as_epoch(given);
            return without_gil(given[0].size() / 4,
                               [&] { return background(cells, row_frames, last); });
        }))
        .def_readonly("frames", &background::frames)
        .def_readonly("padding", &background::padding)
        .def_property_readonly("mean", copied<&background::mean>)
        .def_property_readonly("quiet", copied<&background::quiet>)
        .def_property_readonly("floor", copied<&background::floor>)
        .def_property_readonly(
            "quiet_level",
            [](const background& self) { return average(self.quiet, whole(self.quiet)); })
        .def("level_and_noise",
             [](const background& self, span bins) {
                 const double noise = average(self.floor, within(self, bins));
                 return std::pair(std::max(average(self.mean, bins) - noise, 0.0), noise);
             })
        .def("stands_out", [](const background& self, span bins) {
            return stands_out(self.mean, within(self, bins));
        });
});

template <bool (bands::*test)(span) const> bool asked(const bands& self, span bins)
{
    return (self.*test)(within(self.over(), bins));
}

const binding bind_bands([](py::module_& module) {
    py::class_<bands>(module, "Bands")
        .def(py::init<const background&, double>(), py::keep_alive<1, 2>())
        .def_property_readonly("steady", &bands::steady)
        .def_property_readonly("loud", &bands::loud)
        .def_property_readonly("active", &bands::active)
        .def("is_steady", asked<&bands::is_steady>)
        .def("is_active", asked<&bands::is_active>)
        .def("is_swinging", asked<&bands::is_swinging>);
});

const binding bind_bursts([](py::module_& module) {
    module.def("find_bursts",
               [](const planes& given,
                  const background& over,
                  bool has_carriers,
                  const std::vector<span>& crested,
                  const std::vector<std::pair<span, double>>& masked,
                  size_t row_frames,
                  double chance) {
                   const epoch cells = as_epoch(given);
                   for (const span bins : crested)
                       within(over, bins);
                   for (const auto& mask : masked)
                       within(over, mask.first, 0);
                   const known_signals known{has_carriers, crested, masked};
                   std::vector<std::tuple<span, span, double, double>> bursts;
                   without_gil(given[0].size() / 4, [&] {
                       for (const burst& one : find_bursts(cells, over, known, row_frames, chance))
                           bursts.emplace_back(one.frames, one.bins, one.level, one.noise);
                   });
                   return bursts;
               });
});

const binding bind_grouping([](py::module_& module) {
    module.attr("DEPTH") = depth;
    module.attr("GAP_SHARE") = gap_share;
    module.def("exceeded", [](double frames, double bins, double chance) {
        return rarity(chance).limit(frames, bins);
    });
    module.def("cluster", [](const array<bool>& anchors, int least_gap, double share) {
        const char* flags = reinterpret_cast<const char*>(anchors.data());
        return cluster(flags, anchors.size(), least_gap, share);
    });
});

} // namespace
} // namespace gr::rfsei::detector
