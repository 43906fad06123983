// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/rfsei/gfsk_decoder.h>

namespace gr::rfsei
{
namespace
{

template <typename T>
array<T> column(const gfsk_decoder::reading& read, T gfsk_decoder::decision::* member)
{
    array<T> values(read.decisions.size());
    T* value = values.mutable_data();
    for (const auto& decision : read.decisions)
        *value++ = decision.*member;
    return values;
}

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
} // namespace gr::rfsei
