// SPDX-License-Identifier: GPL-3.0-or-later
#include "matrix_caster.h"

#include <gnuradio/rfsei/broadcast_decoder.h>
#include <gnuradio/rfsei/lte_sync.h>

namespace gr::rfsei
{
namespace
{

// Each element of a grid goes through a few matrix products.
constexpr size_t effort = 4;

const binding bind_receiver([](py::module_& module) {
    py::class_<pilots>(module, "Pilots").def(py::init<std::vector<size_t>, matrix>());
    py::class_<cell_layout>(module, "CellLayout")
        .def(py::init<std::vector<pilots>, std::vector<delay_filter>, std::vector<size_t>>());
    py::class_<cell_receiver>(module, "CellReceiver")
        .def(py::init<const cell_layout&, matrix, std::vector<int64_t>>(), py::keep_alive<1, 2>())
        .def("equalise",
             [](cell_receiver& self, size_t ports, const std::optional<matrix>& rotation) {
                 return without_gil(effort * self.size(),
                                    [&] { return self.equalise(ports, rotation); });
             })
        .def("rebuild", &cell_receiver::rebuild);
});

const binding bind_lte([](py::module_& module) {
    py::class_<sss_matcher>(module, "SssMatcher")
        .def(py::init(
            [](const delay_filter& filter, const array<sample>& pss, const array<float>& sss) {
                return sss_matcher(filter, flat(pss), flat(sss));
            }))
        .def("identify", [](const sss_matcher& self, matrix grid) {
            const auto best = self.identify(std::move(grid));
            return py::make_tuple(
                best.layout, best.half, best.group, best.score, best.turns, best.path);
        });
    module.def("track_pilots",
               [](const std::vector<const pilots*>& ports,
                  matrix grid,
                  const std::vector<int64_t>& subframes,
                  const std::vector<std::vector<double>>& times) {
                   const auto errors = without_gil(effort * grid.size(), [&] {
                       return track_pilots(ports, std::move(grid), subframes, times);
                   });
                   return py::make_tuple(errors.delay, errors.drift, errors.frequency_hz);
               });
});

const binding bind_broadcast([](py::module_& module) {
    module.def("chance_of_agreeing", &chance_of_agreeing);
    py::class_<broadcast_code>(module, "BroadcastCode")
        .def(py::init([](const viterbi& decoder,
                         const array<float>& signs,
                         const array<uint16_t>& syndromes,
                         const array<size_t>& sources) {
            return broadcast_code{decoder, flat(signs), flat(syndromes), flat(sources)};
        }));
    using ways = std::vector<broadcast_decoder::way>;
    py::class_<broadcast_decoder>(module, "BroadcastDecoder")
        .def(py::init([](const broadcast_code& code, const ways& all, const array<float>& flips) {
            return broadcast_decoder(code, all, flat(flips));
        }))
        .def("decode",
             [](const broadcast_decoder& self,
                const matrix& symbols,
                const array<float>& scrambling,
                uint16_t mask,
                double false_chance) -> py::object {
                 const auto signs = flat(scrambling);
                 const auto message = without_gil(16 * symbols.size(), [&] {
                     return self.decode(symbols, signs, mask, false_chance);
                 });
                 if (!message)
                     return py::none();
                 return py::make_tuple(array<uint8_t>(message->word.size(), message->word.data()),
                                       message->way);
             });
});

} // namespace
} // namespace gr::rfsei
