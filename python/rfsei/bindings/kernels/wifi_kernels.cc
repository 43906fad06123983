// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/wifi_decoder.h>
#include <gnuradio/rfsei/wifi_demodulator.h>
#include <gnuradio/rfsei/wifi_gate.h>
#include <gnuradio/rfsei/wifi_reader.h>

namespace gr::rfsei
{
namespace
{

py::list as_tuples(const std::vector<wifi_gate::sighting>& sightings)
{
    py::list tuples;
    for (const auto& sighting : sightings)
        tuples.append(py::make_tuple(sighting.middle, sighting.frequency));
    return tuples;
}

const binding bind_gate([](py::module_& module) {
    py::class_<wifi_gate>(module, "WifiGate")
        .def(py::init<size_t, double, float, const std::vector<float>&, double, float>())
        .def("scan", [](const wifi_gate& self, const array<sample>& samples) {
            const size_t count = samples.size();
            std::vector<wifi_gate::sighting> combs, spreads;
            without_gil(2 * count, [&] { self.scan(samples.data(), count, combs, spreads); });
            return py::make_tuple(as_tuples(combs), as_tuples(spreads));
        });
});

const binding bind_demodulator([](py::module_& module) {
    using floats = std::vector<float>;
    py::class_<wifi_demodulator>(module, "WifiDemodulator")
        .def(py::init<floats, std::vector<int>, floats, floats>())
        .def("demodulate",
             [](const wifi_demodulator& self,
                const array<sample>& samples,
                ptrdiff_t start,
                double frequency,
                size_t count) {
                 const size_t sample_count = samples.size();
                 array<sample> symbols({count, size_t(self.carriers)});
                 const auto link = without_gil(symbols.size(), [&] {
                     return self.demodulate(samples.data(),
                                            sample_count,
                                            start,
                                            frequency,
                                            count,
                                            symbols.mutable_data());
                 });
                 const array<float> gains(link.gains.size(), link.gains.data());
                 return py::make_tuple(
                     symbols, gains, link.frequency, link.power, link.noise, link.smoothness);
             });
});

template <auto decode>
py::bytes decoded(const wifi_decoder& self,
                  const array<sample>& symbols,
                  const array<float>& gains,
                  size_t count)
{
    require(symbols.ndim() == 2 && symbols.shape(1) == gains.size(),
            "each row needs one symbol per gain");
    require(count < 1 << 24, "that is too long for a packet");
    const size_t rows = symbols.shape(0), size = symbols.shape(1);
    const auto bytes = without_gil(
        count, [&] { return (self.*decode)(symbols.data(), rows, gains.data(), size, count); });
    return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

const binding bind_decoder([](py::module_& module) {
    using indices = std::vector<uint32_t>;
    py::class_<wifi_decoder>(module, "WifiDecoder")
        .def(py::init<viterbi, indices, std::vector<sample>, indices, size_t>())
        .def("decode", decoded<&wifi_decoder::decode>)
        .def("decode_frame", decoded<&wifi_decoder::decode_frame>);
});

py::tuple as_tuple(const wifi_reader::reading& found)
{
    const auto& link = found.link;
    return py::make_tuple(
        found.start,
        found.frequency,
        found.score,
        link.power,
        link.noise,
        link.smoothness,
        found.l_sig,
        found.frame_checks,
        array<sample>({wifi_reader::header_symbols, link.gains.size()}, found.symbols.data()),
        array<float>(link.gains.size(), link.gains.data()));
}

const binding bind_reader([](py::module_& module) {
    py::class_<wifi_reader>(module, "WifiReader")
        .def(py::init([](correlator training,
                         wifi_demodulator demodulator,
                         wifi_decoder signal,
                         const std::map<uint32_t, std::tuple<wifi_decoder&, float, bool>>& given,
                         float least_score) {
            std::map<uint32_t, wifi_reader::mode> modes;
            for (const auto& [code, mode] : given)
                modes.insert({code, {std::get<0>(mode), std::get<1>(mode), std::get<2>(mode)}});
            return wifi_reader(training, demodulator, signal, modes, least_score);
        }))
        .def("read",
             [](const wifi_reader& self,
                const array<sample>& samples,
                const std::vector<std::tuple<size_t, size_t, std::vector<double>>>& given) {
                 std::vector<wifi_reader::window> windows;
                 for (const auto& [first, stop, frequencies] : given)
                     windows.push_back({first, stop, frequencies});
                 const size_t count = samples.size();
                 const auto read = [&] { return self.read(samples.data(), count, windows); };
                 py::list tuples;
                 for (const auto& found : without_gil(4096 * windows.size(), read))
                     tuples.append(as_tuple(found));
                 return tuples;
             })
        .def("frame_checks",
             [](const wifi_reader& self,
                const array<sample>& samples,
                size_t start,
                double frequency,
                uint32_t l_sig) {
                 const size_t count = samples.size();
                 require(start <= count, "the packet must start within the samples");
                 return without_gil([&] {
                     return self.frame_checks(samples.data(), count, start, frequency, l_sig);
                 });
             });
});

} // namespace
} // namespace gr::rfsei
