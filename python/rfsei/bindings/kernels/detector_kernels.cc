// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/anchors.h>
#include <gnuradio/rfsei/binner.h>
#include <gnuradio/rfsei/burst_cutter.h>
#include <gnuradio/rfsei/envelope.h>
#include <gnuradio/rfsei/separation.h>

namespace gr::rfsei
{
namespace
{

using floats = py::array_t<float, py::array::c_style>;

const binding bind_binner([](py::module_& module) {
    py::class_<binner>(module, "Binner")
        .def(py::init<size_t, size_t>())
        .def_property_readonly("dc", &binner::dc)
        .def("restart", &binner::restart)
        .def(
            "push",
            [](binner& self,
               const array<sample>& samples,
               py::array_t<sample, py::array::c_style>& copy,
               floats& brief,
               floats& square,
               floats& narrow,
               size_t frame) {
                const size_t count = samples.size(), frames = self.frames_after(count);
                const size_t cells = std::min({brief.size(), square.size(), narrow.size()});
                const size_t room = cells / self.size() * 16;
                require(frame <= room && frames <= room - frame, "the planes are too small");
                require(copy.size() == samples.size(), "the copy must be as long as the samples");
                sample* kept = copy.mutable_data();
                const binner::planes out{
                    brief.mutable_data(), square.mutable_data(), narrow.mutable_data()};
                without_gil([&] { self.push(samples.data(), count, kept, out, frame); });
                return frames;
            },
            py::arg("samples"),
            py::arg("copy").noconvert(),
            py::arg("brief").noconvert(),
            py::arg("square").noconvert(),
            py::arg("narrow").noconvert(),
            py::arg("frame"));
});

plane as_plane(const floats& powers, const floats& scales)
{
    require(powers.ndim() == 2 && scales.size() == powers.shape(1) && scales.size() > 0,
            "there must be one scale per column of a matrix");
    return {powers.data(), scales.data(), size_t(powers.shape(0)), size_t(powers.shape(1))};
}

// A plane's powers and scales, and the other arguments of anchor_grid::mark().
using cell_test = std::tuple<floats, floats, uint16_t, float, uint16_t, uint16_t, float>;

const binding bind_anchors([](py::module_& module) {
    module.def(
        "pool",
        [](const floats& powers, const floats& scales, float cap, uint16_t rows, uint16_t columns) {
            const auto from = as_plane(powers, scales);
            require(rows && columns, "a cell needs rows and columns");
            array<float> out({(from.rows + rows - 1) / rows, from.columns / columns});
            without_gil([&] { pool(from, cap, rows, columns, out.mutable_data()); });
            return out;
        });
    py::class_<anchor_grid>(module, "AnchorGrid")
        .def(py::init([](const floats& powers, const floats& scales, size_t bins, float most_gain) {
                 return anchor_grid(as_plane(powers, scales), bins, most_gain);
             }),
             py::arg("powers").noconvert(),
             py::arg("scales").noconvert(),
             py::arg("bins"),
             py::arg("most_gain"),
             py::keep_alive<1, 2>(),
             py::keep_alive<1, 3>())
        .def("mark",
             [](anchor_grid& self, const std::vector<cell_test>& tests) {
                 std::vector<plane> planes;
                 for (const auto& test : tests)
                     planes.push_back(as_plane(std::get<0>(test), std::get<1>(test)));
                 without_gil([&] {
                     for (size_t i = 0; i < tests.size(); i++) {
                         const auto& [powers, scales, frames, cap, rows, columns, limit] = tests[i];
                         self.mark(planes[i], frames, cap, rows, columns, limit);
                     }
                 });
             })
        .def("boxes", &anchor_grid::boxes);
});

const char* flags(const array<bool>& anchors)
{
    return reinterpret_cast<const char*>(anchors.data());
}

const binding bind_separation([](py::module_& module) {
    module.attr("DEPTH") = depth;
    module.attr("GAP_SHARE") = gap_share;
    module.def("exceeded", exceeded);
    module.def("cluster", [](const array<bool>& anchors, int least_gap, double share) {
        return cluster(flags(anchors), anchors.size(), least_gap, share);
    });
    module.def("separate", [](const array<double>& excess, const array<bool>& anchors) {
        require(excess.size() == anchors.size(), "there must be one flag per level");
        return separate(excess.data(), flags(anchors), anchors.size());
    });
    module.def("stands_out", [](const array<double>& levels, span part) {
        return stands_out(levels.data(), levels.size(), part);
    });
    module.def("cut_bursts",
               [](const floats& powers,
                  const floats& scales,
                  const std::vector<box>& boxes,
                  float loudest,
                  double burst_deviations,
                  double edge_deviations,
                  double margin,
                  double pooling_cap) {
                   const burst_cutter cutter{as_plane(powers, scales),
                                             loudest,
                                             burst_deviations,
                                             edge_deviations,
                                             margin,
                                             pooling_cap};
                   std::vector<box> bursts;
                   for (const box& bounds : boxes)
                       for (const box& burst : cutter.cut(bounds))
                           bursts.push_back(burst);
                   return bursts;
               });
});

const binding bind_envelope([](py::module_& module) {
    module.def("time_on",
               [](const array<sample>& samples, size_t step, double limit, double depth) {
                   const size_t count = samples.size();
                   const time_on on = without_gil(count / 4, [&] {
                       return find_time_on(samples.data(), count, step, limit, depth);
                   });
                   return py::make_tuple(on.first, on.last, on.count, on.power);
               });
});

} // namespace
} // namespace gr::rfsei
