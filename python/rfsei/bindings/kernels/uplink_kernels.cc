// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/pilot_search.h>
#include <gnuradio/rfsei/prefix_screen.h>

namespace gr::rfsei
{
namespace
{

// Returns the scores and places that `work` writes.
template <typename Work> py::tuple scores_and_places(size_t count, Work work)
{
    array<float> scores(count);
    array<int64_t> places(count);
    without_gil([&] { work(scores.mutable_data(), places.mutable_data()); });
    return py::make_tuple(scores, places);
}

symbol_rows as_rows(const array<sample>& rows)
{
    require(rows.ndim() == 2, "the symbols are the rows of a matrix");
    return {rows.data(), size_t(rows.shape(0)), size_t(rows.shape(1))};
}

const binding bind_uplink([](py::module_& module) {
    module.def("screen_prefixes", [](const array<sample>& samples, double rate, size_t multiple) {
        const auto scores =
            without_gil([&] { return screen_prefixes(series::of(samples), rate, multiple); });
        return py::make_tuple(scores.normal, scores.extended);
    });
    module.def("step_tones", [](const array<sample>& grid, size_t size) {
        const symbol_rows rows = as_rows(grid);
        return scores_and_places(rows.count, [&](float* scores, int64_t* bins) {
            step_tones(rows, size, scores, bins);
        });
    });
    module.def("strongest_parts", [](const array<sample>& grid, size_t length, size_t flank) {
        const symbol_rows rows = as_rows(grid);
        return scores_and_places(rows.count, [&](float* rises, int64_t* firsts) {
            strongest_parts(rows, length, flank, rises, firsts);
        });
    });
    module.def("best_runs",
               [](const array<sample>& row, double rate, const std::vector<size_t>& lengths) {
                   return scores_and_places(lengths.size(), [&](float* scores, int64_t* firsts) {
                       best_runs(series::of(row), rate, lengths, scores, firsts);
                   });
               });
    module.def(
        "explained",
        [](const array<sample>& values, const array<sample>& sequence, size_t reach, float price) {
            require(values.size() == sequence.size(),
                    "the values must be as many as the sequence's");
            return without_gil(
                [&] { return explained(values.data(), series::of(sequence), reach, price); });
        });
});

} // namespace
} // namespace gr::rfsei
