// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "binding.h"

#include <gnuradio/rfsei/matrix.h>

#include <algorithm>

namespace gr::rfsei
{

template <typename T> std::vector<T> flat(const array<T>& values)
{
    return {values.data(), values.data() + values.size()};
}

} // namespace gr::rfsei

// An array's last axis is a matrix's columns, and all its others are the rows.
template <> struct pybind11::detail::type_caster<gr::rfsei::matrix> {
    using matrix = gr::rfsei::matrix;
    using samples = gr::rfsei::array<gr::rfsei::sample>;
    PYBIND11_TYPE_CASTER(matrix, const_name("numpy.ndarray"));

    bool load(handle source, bool)
    {
        const auto given = samples::ensure(source);
        if (!given || !given.ndim())
            return false;
        const size_t columns = given.shape(given.ndim() - 1);
        value = matrix(columns ? given.size() / columns : 0, columns);
        std::copy_n(given.data(), given.size(), value.data());
        return true;
    }

    static handle cast(const matrix& values, return_value_policy, handle)
    {
        return samples({values.rows(), values.columns()}, values.data()).release();
    }
};
