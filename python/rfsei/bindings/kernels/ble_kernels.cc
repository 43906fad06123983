// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/ble_receiver.h>

namespace gr::rfsei::ble
{
namespace
{

py::tuple as_tuple(const packet& found)
{
    const header& read = found.read;
    return py::make_tuple(py::make_tuple(found.mode->symbol_rate, found.code->spreading),
                          py::make_tuple(read.channel, read.flags, read.length),
                          found.secrets,
                          found.offset_hz,
                          found.start_s,
                          found.duration_s,
                          found.power,
                          found.noise);
}

template <typename T>
array<T> column(const gfsk_decoder::reading& read, T gfsk_decoder::decision::* member)
{
    array<T> values(read.decisions.size());
    T* value = values.mutable_data();
    for (const auto& decision : read.decisions)
        *value++ = decision.*member;
    return values;
}

const binding bind_tables([](py::module_& module) {
    using bits = std::vector<uint8_t>;
    py::class_<channel>(module, "BleChannel")
        .def(py::init<double, bool, decltype(channel::whitening), decltype(channel::lengths)>());
    py::class_<coding>(module, "BleCoding").def(py::init<size_t, size_t, bits>());
    py::class_<pattern>(module, "BlePattern").def(py::init<bits, double, std::vector<sample>>());
    py::class_<phy>(module, "BlePhy")
        .def(py::init<double,
                      double,
                      std::vector<coding>,
                      std::vector<pattern>,
                      size_t,
                      correlator,
                      correlator>());
    py::class_<pass>(module, "BlePass")
        .def(py::init([](std::vector<phy> phys, size_t cells, float contrast) {
            return pass(std::move(phys), {cells, contrast});
        }));
    module.attr("BLE_OVERSAMPLING") = oversampling;
    module.attr("BLE_PASSBAND") = passband;
    module.attr("BLE_BIN_HZ") = lookout::bin_hz;
});

const binding bind_link([](py::module_& module) {
    py::class_<link>(module, "BleLink")
        .def(py::init<uint32_t, uint32_t, uint32_t, uint32_t, std::vector<channel>>())
        .def("is_connection_address", &link::is_connection_address)
        .def("receive",
             [](const link& self,
                const std::vector<filtered_pass>& passes,
                const array<sample>& samples,
                double rate,
                double bandwidth_hz,
                std::optional<double> frequency_hz,
                size_t bins) {
                 const excerpt whole{samples.data(), size_t(samples.size()), rate};
                 const auto found = without_gil([&] {
                     lookout places(whole, bandwidth_hz, bins);
                     return receive(self, passes, whole, places, frequency_hz);
                 });
                 py::list packets;
                 for (const packet& each : found.packets)
                     packets.append(as_tuple(each));
                 return py::make_tuple(packets, int(found.furthest));
             });
});

// Tests call the detector on its own.
const binding bind_gfsk_decoder([](py::module_& module) {
    py::class_<gfsk_decoder>(module, "GfskDecoder")
        .def(py::init([](const array<sample>& samples,
                         double start,
                         sample gain,
                         float noise,
                         float frequency,
                         float drift) {
            return gfsk_decoder({samples.data(), samples.data() + samples.size()},
                                {start, gain, noise, frequency, drift});
        }))
        .def("decode", [](gfsk_decoder& self, const array<uint8_t>& code, size_t count) {
            require(code.ndim() == 2 && code.shape(0) == gfsk_decoder::branches,
                    "a code has a row of symbols for each value of the last four bits");
            const size_t width = code.shape(1);
            const auto read = without_gil([&] { return self.decode(code.data(), width, count); });
            return py::make_tuple(column(read, &gfsk_decoder::decision::bit),
                                  column(read, &gfsk_decoder::decision::margin),
                                  column(read, &gfsk_decoder::decision::detour),
                                  read.bits_on_air);
        });
});

} // namespace
} // namespace gr::rfsei::ble
