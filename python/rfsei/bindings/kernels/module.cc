// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

PYBIND11_MODULE(_kernels, module)
{
#if PYBIND11_VERSION_HEX < 0x020C0000
    // An older pybind11 takes each element of a NumPy 2 array to be 0 bytes long.
    const pybind11::str numpy = pybind11::module_::import("numpy").attr("__version__");
    if (std::string(numpy).rfind("1.", 0) != 0)
        throw pybind11::import_error("their pybind11 is older than 2.12, and misreads the arrays "
                                     "of NumPy 2. Install \"numpy<2\" with pip");
#endif
    for (const auto bind : gr::rfsei::binding::all())
        bind(module);
}
