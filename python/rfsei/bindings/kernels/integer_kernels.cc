// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <volk/volk.h>

namespace gr::rfsei
{
namespace
{

// NumPy converts and scales in two passes, which on a wide band costs half as much as the detector.
const binding bind_integers([](py::module_& module) {
    module.def("shorts_to_floats", [](const array<int16_t>& values, float full_scale) {
        require(values.size() < 1ll << 32, "there are too many values");
        const size_t count = values.size();
        array<float> out(count);
        without_gil(count / 16, [&] {
            volk_16i_s32f_convert_32f(out.mutable_data(), values.data(), full_scale, count);
        });
        return out;
    });
});

} // namespace
} // namespace gr::rfsei
