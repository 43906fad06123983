// SPDX-License-Identifier: GPL-3.0-or-later
// Between PDUs and Python. pmt's own converters copy samples one by one, and reject NumPy scalars.
#include "glue.h"

#include <pmt/pmt.h>
#include <pybind11/complex.h>
#include <pybind11/numpy.h>

#include <deque>
#include <optional>
#include <unordered_map>

namespace
{

using samples = py::array_t<std::complex<float>, py::array::c_style | py::array::forcecast>;

constexpr int deepest = 8;
constexpr size_t usual_entries = 64;
constexpr size_t fewest_released = 1 << 15; // samples that are worth passing the GIL on for

// Every record has the same few dozen texts, and looking one up costs less than making it. GNU
// Radio never frees a symbol either. The GIL guards this.
class symbol_table
{
public:
    const pmt::pmt_t& symbol(py::handle text)
    {
        if (PyObject* place = PyDict_GetItem(d_places.ptr(), text.ptr()))
            return d_symbols[PyLong_AsSize_t(place)];
        d_symbols.push_back(pmt::intern(text.cast<std::string>()));
        d_places[text] = d_symbols.size() - 1;
        return d_symbols.back();
    }

    py::object text(const pmt::pmt_t& symbol)
    {
        py::object& known = d_texts[symbol.get()];
        if (!known)
            known = py::module_::import("sys").attr("intern")(pmt::symbol_to_string(symbol));
        return known;
    }

private:
    py::dict d_places;
    std::deque<pmt::pmt_t> d_symbols;
    std::unordered_map<const pmt::pmt_base*, py::object> d_texts;
};

// Never destroyed, because that would come after the interpreter's end.
symbol_table* symbols;
py::handle unsigned_type; // numpy.uint64, which is how Python asks for an unsigned integer

pmt::pmt_t to_pmt(py::handle value)
{
    if (py::isinstance<py::str>(value))
        return symbols->symbol(value);
    if (value.is_none())
        return pmt::PMT_NIL;
    if (py::isinstance<py::bool_>(value))
        return pmt::from_bool(value.cast<bool>());
    if (py::isinstance<py::int_>(value))
        return pmt::from_long(value.cast<long>());
    if (py::isinstance<py::float_>(value))
        return pmt::from_double(value.cast<double>());
    if (py::type::handle_of(value).is(unsigned_type))
        return pmt::from_uint64(value.cast<uint64_t>());
    if (py::isinstance<py::dict>(value)) {
        auto entries = pmt::make_dict();
        for (const auto [key, entry] : py::reinterpret_borrow<py::dict>(value))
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
    return to_pmt(value.attr("item")()); // another NumPy scalar
}

py::object from_pmt(const pmt::pmt_t& value, int depth);

py::dict from_dict(const pmt::pmt_t& list, int depth)
{
    std::vector<pmt::pmt_t> newest_first;
    newest_first.reserve(usual_entries);
    for (auto rest = list; pmt::is_pair(rest); rest = pmt::cdr(rest)) {
        auto entry = pmt::car(rest);
        if (!pmt::is_pair(entry))
            break;
        newest_first.push_back(std::move(entry));
    }
    py::dict entries;
    for (auto entry = newest_first.rbegin(); entry != newest_first.rend(); entry++)
        entries[from_pmt(pmt::car(*entry), depth + 1)] = from_pmt(pmt::cdr(*entry), depth + 1);
    return entries;
}

// Values of other types, which other modules may have added, stay PMTs.
py::object from_pmt(const pmt::pmt_t& value, int depth)
{
    if (depth > deepest)
        throw py::value_error("its metadata is nested too deeply");
    if (pmt::is_symbol(value))
        return symbols->text(value);
    if (pmt::is_real(value))
        return py::float_(pmt::to_double(value));
    if (pmt::is_null(value))
        return py::none();
    if (pmt::is_integer(value))
        return py::int_(pmt::to_long(value));
    if (pmt::is_uint64(value))
        return py::int_(pmt::to_uint64(value));
    if (pmt::is_bool(value))
        return py::bool_(pmt::to_bool(value));
    if (pmt::is_tuple(value)) {
        py::tuple entries(pmt::length(value));
        for (size_t place = 0; place < entries.size(); place++)
            entries[place] = from_pmt(pmt::tuple_ref(value, place), depth + 1);
        return entries;
    }
    return pmt::is_dict(value) ? from_dict(value, depth) : py::cast(value);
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

py::dict metadata_of(const pmt::pmt_t& pdu)
{
    if (!pmt::is_pair(pdu) || !pmt::is_dict(pmt::car(pdu)) || !pmt::is_c32vector(pmt::cdr(pdu)))
        throw py::value_error("it is not a pair of metadata and complex samples");
    return from_dict(pmt::car(pdu), 0);
}

// The array is a view, which keeps the vector alive.
py::tuple from_pdu(const pmt::pmt_t& pdu)
{
    const auto meta = metadata_of(pdu);
    size_t count = 0;
    const auto* values = pmt::c32vector_elements(pmt::cdr(pdu), count);
    return py::make_tuple(meta, samples(count, values, py::cast(pmt::cdr(pdu))));
}

} // namespace

void bind_pdus(py::module_& module)
{
    symbols = new symbol_table;
    unsigned_type = py::object(py::module_::import("numpy").attr("uint64")).release();
    module.def("to_pdu", &to_pdu);
    module.def("from_pdu", &from_pdu);
    module.def("metadata_of", &metadata_of);
}
