// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/wifi_dsss.h>
#include <gnuradio/rfsei/wifi_gate.h>
#include <gnuradio/rfsei/wifi_ofdm.h>

namespace gr::rfsei::wifi
{
namespace
{

py::tuple as_tuple(const sighting& seen)
{
    return py::make_tuple(seen.time_s, seen.offset_hz);
}

py::tuple as_tuple(const packet& found)
{
    const evidence& said = found.read;
    return py::make_tuple(
        py::make_tuple(
            said.format, said.rate_mbps, said.mcs, said.length, said.width_mhz, said.preamble),
        found.checked,
        found.offset_hz,
        found.start_s,
        found.duration_s,
        found.power,
        found.noise);
}

template <typename T> py::list as_tuples(const std::vector<T>& all)
{
    py::list tuples;
    for (const T& each : all)
        tuples.append(as_tuple(each));
    return tuples;
}

template <auto decode>
py::bytes
decoded(const decoder& self, const array<sample>& symbols, spectrum_gains gains, size_t count)
{
    require(symbols.ndim() == 2 && symbols.shape(1) == carriers, "a symbol needs 64 subcarriers");
    require(count < 1 << 24, "that is too long for a packet");
    const auto* rows = reinterpret_cast<const spectrum*>(symbols.data());
    const auto bytes = (self.*decode)(rows, symbols.shape(0), gains, count);
    return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

// The receivers' parts, which tests also call on their own.
const binding bind_parts([](py::module_& module) {
    using indices = std::vector<uint32_t>;
    py::class_<gate>(module, "WifiGate")
        .def(py::init<size_t, double, float, const std::vector<float>&, double, float>())
        .def("scan", [](const gate& self, const array<sample>& samples) {
            const auto seen = self.scan({samples.data(), size_t(samples.size()), 1});
            return py::make_tuple(as_tuples(seen.combs), as_tuples(seen.spreads));
        });
    py::class_<decoder>(module, "WifiDecoder")
        .def(py::init<std::array<unsigned, 2>, indices, std::vector<sample>, indices, size_t>())
        .def("decode", decoded<&decoder::decode>)
        .def("decode_frame", decoded<&decoder::decode_frame>);
    py::class_<known_symbols>(module, "WifiKnownSymbols")
        .def(py::init<spectrum_gains,
                      std::array<uint8_t, 4>,
                      std::array<float, 4>,
                      std::array<float, 127>>())
        .def("demodulate",
             [](const known_symbols& self,
                const array<sample>& samples,
                ptrdiff_t start,
                double frequency,
                uint16_t count) {
                 demodulator packet(self, samples.data(), samples.size(), start, frequency);
                 const array<sample> symbols({int(count), carriers}, packet.symbols(count)->data());
                 return py::make_tuple(
                     symbols, packet.link().gains, packet.frequency(), packet.link().power);
             });
});

const binding bind_rules([](py::module_& module) {
    module.def("wifi_check_bits", check_bits);
    module.def("wifi_ht_symbols", ht_symbols);
    module.def("wifi_data_symbols", data_symbols);
    module.attr("WIFI_SAME_START_S") = same_start_s;
    module.attr("WIFI_SAME_OSCILLATOR_HZ") = same_oscillator_hz;
});

const binding bind_receivers([](py::module_& module) {
    using field = const signal_field&;
    using preamble = dsss_receiver::preamble;
    py::class_<signal_field>(module, "WifiSignalField")
        .def(py::init<decoder,
                      unsigned,
                      unsigned,
                      decltype(signal_field::values),
                      uint64_t,
                      uint64_t>());
    py::class_<legacy_rate>(module, "WifiRate").def(py::init<double, decoder, float>());
    py::class_<header_reader>(module, "WifiHeaderReader")
        .def(py::init<field,
                      field,
                      field,
                      field,
                      field,
                      field,
                      field,
                      std::map<int, legacy_rate>,
                      std::map<size_t, float>>());
    py::class_<ofdm_receiver>(module, "WifiOfdmReceiver")
        .def(py::init<correlator, known_symbols, header_reader>());
    py::class_<preamble>(module, "WifiPreamble")
        .def(py::init<std::string, size_t, size_t, uint32_t>());
    py::class_<dsss_receiver>(module, "WifiDsssReceiver")
        .def(py::init<std::array<float, 11>,
                      std::vector<preamble>,
                      std::map<uint8_t, double>,
                      double>());

    module.def("receive_wifi",
               [](const gate& first_look,
                  const ofdm_receiver& ofdm,
                  const dsss_receiver& dsss,
                  const array<sample>& samples,
                  double rate,
                  double chance) {
                   require(rate >= 1e6 && rate <= 1e12, "the rate must be 1 MS/s to 1 TS/s");
                   const excerpt whole{samples.data(), size_t(samples.size()), rate};
                   const auto [parts, spread] = without_gil([&] {
                       const auto seen = first_look.scan(whole);
                       return std::pair(ofdm.receive(whole, seen.combs, chance),
                                        dsss.receive(whole, seen.spreads));
                   });
                   return py::make_tuple(as_tuples(parts.packets),
                                         as_tuples(spread.packets),
                                         int(std::max(parts.furthest, spread.furthest)));
               });
});

} // namespace
} // namespace gr::rfsei::wifi
