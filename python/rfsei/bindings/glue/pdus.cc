// SPDX-License-Identifier: GPL-3.0-or-later
// Between PDUs and Python. pmt's own converters copy samples one by one, and reject NumPy scalars.
#include "glue.h"

#include <pmt/pmt.h>
#include <pybind11/complex.h>
#include <pybind11/numpy.h>

#include <optional>

namespace
{

using samples = py::array_t<std::complex<float>, py::array::c_style | py::array::forcecast>;

constexpr int deepest = 8;
constexpr size_t fewest_released = 1 << 15; // samples that are worth passing the GIL on for

pmt::pmt_t to_pmt(py::handle value)
{
    if (value.is_none())
        return pmt::PMT_NIL;
    if (py::isinstance<py::bool_>(value))
        return pmt::from_bool(value.cast<bool>());
    if (py::isinstance<py::int_>(value))
        return pmt::from_long(value.cast<long>());
    if (py::isinstance<py::float_>(value))
        return pmt::from_double(value.cast<double>());
    if (py::isinstance<py::str>(value))
        return pmt::intern(value.cast<std::string>());
    if (py::isinstance<py::dict>(value)) {
        auto entries = pmt::make_dict();
        for (const auto [key, entry] : value.cast<py::dict>())
            entries = pmt::acons(to_pmt(key), to_pmt(entry), entries);
        return entries;
    }
    if (py::isinstance<py::tuple>(value)) {
        auto entries = pmt::make_vector(py::len(value), pmt::PMT_NIL);
        size_t place = 0;
        for (const auto entry : value)
            pmt::vector_set(entries, place++, to_pmt(entry));
        return pmt::to_tuple(entries);
    }
    // What is left is a NumPy scalar, which is how Python asks for an unsigned integer.
    if (value.attr("dtype").cast<py::dtype>().kind() == 'u')
        return pmt::from_uint64(value.cast<uint64_t>());
    return to_pmt(value.attr("item")());
}

// Values of other types, which other modules may have added, stay PMTs.
py::object from_pmt(const pmt::pmt_t& value, int depth)
{
    if (depth > deepest)
        throw py::value_error("its metadata is nested too deeply");
    if (pmt::is_null(value))
        return py::none();
    if (pmt::is_bool(value))
        return py::bool_(pmt::to_bool(value));
    if (pmt::is_uint64(value))
        return py::int_(pmt::to_uint64(value));
    if (pmt::is_integer(value))
        return py::int_(pmt::to_long(value));
    if (pmt::is_real(value))
        return py::float_(pmt::to_double(value));
    if (pmt::is_symbol(value))
        return py::str(pmt::symbol_to_string(value));
    if (pmt::is_tuple(value)) {
        py::tuple entries(pmt::length(value));
        for (size_t place = 0; place < entries.size(); place++)
            entries[place] = from_pmt(pmt::tuple_ref(value, place), depth + 1);
        return entries;
    }
    if (!pmt::is_dict(value))
        return py::cast(value);
    std::vector<pmt::pmt_t> newest_first;
    for (auto rest = value; pmt::is_pair(rest) && pmt::is_pair(pmt::car(rest));
         rest = pmt::cdr(rest))
        newest_first.push_back(pmt::car(rest));
    py::dict entries;
    for (auto entry = newest_first.rbegin(); entry != newest_first.rend(); entry++)
        entries[from_pmt(pmt::car(*entry), depth + 1)] = from_pmt(pmt::cdr(*entry), depth + 1);
    return entries;
}

pmt::pmt_t to_pdu(const py::dict& meta, const samples& values)
{
    const auto entries = to_pmt(meta);
    const size_t count = values.size();
    std::optional<py::gil_scoped_release> released;
    if (count >= fewest_released)
        released.emplace();
    return pmt::cons(entries, pmt::init_c32vector(count, values.data()));
}

// The array is a view, which keeps the vector alive.
py::tuple from_pdu(const pmt::pmt_t& pdu)
{
    if (!pmt::is_pair(pdu) || !pmt::is_dict(pmt::car(pdu)) || !pmt::is_c32vector(pmt::cdr(pdu)))
        throw py::value_error("it is not a pair of metadata and complex samples");
    const py::object meta = pmt::is_null(pmt::car(pdu)) ? py::dict() : from_pmt(pmt::car(pdu), 0);
    size_t count = 0;
    const auto* values = pmt::c32vector_elements(pmt::cdr(pdu), count);
    return py::make_tuple(meta, samples(count, values, py::cast(pmt::cdr(pdu))));
}

} // namespace

void bind_pdus(py::module_& module)
{
    module.def("to_pdu", &to_pdu);
    module.def("from_pdu", &from_pdu);
}
