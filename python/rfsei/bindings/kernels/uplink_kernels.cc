// SPDX-License-Identifier: GPL-3.0-or-later
#include "matrix_caster.h"

#include <gnuradio/rfsei/pilot_finder.h>
#include <gnuradio/rfsei/prefix_screen.h>

namespace gr::rfsei
{
namespace
{

symbol_rows as_rows(const array<sample>& rows)
{
    require(rows.ndim() == 2, "the symbols are the rows of a matrix");
    return {rows.data(), size_t(rows.shape(0)), size_t(rows.shape(1))};
}

const binding bind_uplink([](py::module_& module) {
    module.def("screen_prefixes", [](const array<sample>& samples, double rate, size_t multiple) {
        const auto scores = without_gil(samples.size() / 8, [&] {
            return screen_prefixes(series::of(samples), rate, multiple);
        });
        return py::make_tuple(scores.normal, scores.extended);
    });
    module.def("zadoff_chu", [](size_t length, double rate) {
        require(length <= 1 << 16, "a sequence has at most 2^16 elements");
        return array<sample>(length, zadoff_chu(length, rate).data());
    });
    module.def("tone_scores", [](const array<sample>& grid) {
        py::list scores;
        for (const tone& each : step_tones(as_rows(grid)))
            scores.append(each.score);
        return scores;
    });
    module.def("best_shares", [](const array<sample>& grid, const array<sample>& sequence) {
        const symbol_rows rows = as_rows(grid);
        require(rows.width == size_t(sequence.size()), "a row must be as long as the sequence");
        array<float> shares(rows.count);
        for (size_t row = 0; row < rows.count; row++)
            shares.mutable_at(row) = best_delay(rows.row(row).data, series::of(sequence)).share;
        return shares;
    });
});

const binding bind_pilots([](py::module_& module) {
    module.attr("PILOT_DELAY_STEPS") = delay_steps;
    module.attr("PILOT_NUDGES") = pilot_finder::nudges;
    py::class_<pilot_finder>(module, "PilotFinder")
        .def(py::init<std::vector<matrix>, std::map<size_t, std::vector<double>>, size_t>())
        .def("find", [](const pilot_finder& self, const array<sample>& grid) {
            const symbol_rows rows = as_rows(grid);
            py::list found;
            for (const auto& one : without_gil(4 * grid.size(), [&] { return self.find(rows); }))
                found.append(py::make_tuple(one.symbol,
                                            one.first,
                                            one.length,
                                            one.number,
                                            one.delay,
                                            one.surprise,
                                            one.power,
                                            one.noise));
            return found;
        });
});

} // namespace
} // namespace gr::rfsei
