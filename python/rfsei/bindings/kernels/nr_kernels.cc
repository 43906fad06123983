// SPDX-License-Identifier: GPL-3.0-or-later
#include "matrix_caster.h"

#include <gnuradio/rfsei/nr_block.h>
#include <gnuradio/rfsei/nr_outline.h>
#include <gnuradio/rfsei/polar.h>
#include <gnuradio/rfsei/segments.h>

namespace gr::rfsei
{
namespace
{

const binding bind_polar([](py::module_& module) {
    py::class_<polar_decoder>(module, "PolarDecoder")
        .def(py::init<const std::vector<uint8_t>&>())
        .def("decode", [](const polar_decoder& self, const array<float>& soft) {
            require(size_t(soft.size()) == self.length(), "each code bit needs one soft value");
            array<uint8_t> codewords({polar_decoder::list_size, self.length()});
            self.decode(soft.data(), codewords.mutable_data());
            return codewords;
        });
});

const binding bind_segments([](py::module_& module) {
    py::class_<segment_correlator>(module, "SegmentCorrelator")
        .def(py::init<std::vector<float>, std::vector<size_t>, std::vector<size_t>>())
        .def("search",
             [](const segment_correlator& self, const array<sample>& grid, float threshold) {
                 require(grid.ndim() == 2, "the grid has one row per symbol");
                 const size_t rows = grid.shape(0), columns = grid.shape(1);
                 const auto hits = without_gil(
                     [&] { return self.search(grid.data(), rows, columns, threshold); });
                 py::list found;
                 for (const auto& hit : hits)
                     found.append(
                         py::make_tuple(hit.score, hit.energy, hit.row, hit.column, hit.shift));
                 return found;
             });
});

const binding bind_block([](py::module_& module) {
    module.def("match_sss",
               [](matrix received,
                  const array<float>& pss,
                  const array<float>& sss,
                  float threshold,
                  double prefix) {
                   const size_t groups = sss.size() / ssb::sync_length;
                   const auto best = ssb::match_sss(
                       std::move(received), flat(pss), sss.data(), groups, threshold, prefix);
                   return py::make_tuple(best.group, best.score, best.delay, best.frequency);
               });
    module.def("match_pilots",
               [](matrix received, matrix sync, const matrix& pilots, const array<size_t>& places) {
                   const auto best = ssb::match_pilots(
                       std::move(received), std::move(sync), pilots, flat(places));
                   return py::make_tuple(best.sequence, best.score, best.equalised);
               });
    module.def("fit_block",
               [](const matrix& received,
                  const matrix& sent,
                  const std::vector<float>& pss_gains,
                  double prefix) {
                   const matrix fitted = ssb::fit(received, sent, pss_gains);
                   return py::make_tuple(
                       fitted, ssb::frequency_error(received, fitted, ssb::pss_symbol + 1, prefix));
               });
});

const binding bind_outline([](py::module_& module) {
    module.attr("OUTLINE_COLUMNS") = ssb::outline_columns;
    module.def("outline_scores",
               [](const array<float>& powers,
                  size_t cell_rows,
                  size_t cell_bins,
                  size_t first,
                  size_t columns,
                  size_t period_rows) {
                   require(powers.ndim() == 2, "the powers have a row for each time");
                   const size_t rows = powers.shape(0), bins = powers.shape(1);
                   const auto scores = without_gil(rows * bins, [&] {
                       auto cells = ssb::pool(
                           powers.data(), rows, bins, cell_rows, cell_bins, first, columns);
                       return ssb::outline_scores(std::move(cells), period_rows);
                   });
                   return array<float>({scores.rows, scores.columns}, scores.values.data());
               });
});

} // namespace
} // namespace gr::rfsei
