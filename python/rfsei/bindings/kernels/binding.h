// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cfenv>

namespace py = pybind11;

namespace gr::rfsei
{

template <typename T> using array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Each file of bindings defines one of these, which adds its kernels to the module at import.
struct binding {
    using function = void (*)(py::module_&);

    explicit binding(function bind) { all().push_back(bind); }

    static std::vector<function>& all()
    {
        static std::vector<function> functions;
        return functions;
    }
};

// VOLK's Orc kernels leave their thread flushing subnormal numbers to zero.
struct kept_floating_point_mode {
    kept_floating_point_mode() { std::fegetenv(&before); }
    ~kept_floating_point_mode() { std::fesetenv(&before); }
    std::fenv_t before;
};

// Kernels run without the GIL, so that several signals are verified at once.
template <typename Work> auto without_gil(Work work)
{
    const py::gil_scoped_release released;
    const kept_floating_point_mode kept;
    return work();
}

// Passing the GIL to another thread and getting it back costs more than a few thousand values do.
template <typename Work> auto without_gil(size_t values, Work work)
{
    const kept_floating_point_mode kept;
    return values < 8192 ? work() : without_gil(work);
}

} // namespace gr::rfsei
