// SPDX-License-Identifier: GPL-3.0-or-later
// What the Python blocks need to know of their flowgraph, but GNU Radio's bindings do not offer.
#include "glue.h"

#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/buffer_reader.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <optional>

namespace
{

// How many items the block's input will ever have from here on, or -1 while its source still runs.
long items_left(const gr::basic_block_sptr& block)
{
    const auto input = gr::cast_to_block_sptr(block)->detail()->input(0);
    const py::gil_scoped_release released;
    const gr::thread::scoped_lock lock(*input->mutex());
    return input->done() ? input->items_available() : -1;
}

using connections = std::vector<std::pair<gr::basic_block_sptr, pmt::pmt_t>>;

// Each message connection from the block, as its receiver and port.
connections subscribers(const gr::basic_block_sptr& block)
{
    connections found;
    const auto ports = block->message_ports_out();
    for (size_t i = 0; i < pmt::length(ports); i++)
        for (auto list = block->message_subscribers(pmt::vector_ref(ports, i)); pmt::is_pair(list);
             list = pmt::cdr(list))
            found.emplace_back(global_block_registry.block_lookup(pmt::caar(list)),
                               pmt::cdar(list));
    return found;
}

// Each one that can be reached from the block, nearest first.
connections downstream(const gr::basic_block_sptr& block)
{
    connections found;
    std::vector senders{block};
    for (size_t next = 0; next < senders.size(); next++)
        for (const auto& [receiver, port] : subscribers(senders[next])) {
            found.emplace_back(receiver, port);
            if (std::find(senders.begin(), senders.end(), receiver) == senders.end())
                senders.push_back(receiver);
        }
    return found;
}

// A block in C++ may be woken, and take this thread's processor, for each message. One in Python
// would do the same if it could have the GIL.
void post(const py::object& receiver,
          const pmt::pmt_t& port,
          const std::vector<pmt::pmt_t>& messages)
{
    const auto block = receiver.cast<gr::basic_block_sptr>();
    std::optional<py::gil_scoped_release> released;
    if (!py::hasattr(receiver, "set_msg_handler_pybind"))
        released.emplace();
    for (const auto& message : messages)
        block->post(port, message);
}

// The scheduler marks the end of a block with streams in one way, and of one without in another.
bool has_ended(const gr::basic_block_sptr& basic)
{
    const auto block = gr::cast_to_block_sptr(basic);
    return !block || !block->detail() || block->detail()->done() || block->finished();
}

// Whether a message waits at the port, and will be handled.
bool is_queued(const gr::basic_block_sptr& block, const pmt::pmt_t& port)
{
    return !has_ended(block) && !block->empty_handled_p(port);
}

// Whether anything owns the block, besides its Python object and this call.
bool is_in_flowgraph(const gr::basic_block_sptr& block)
{
    return block.use_count() > 2;
}

} // namespace

void bind_flowgraph(py::module_& module)
{
    module.def("items_left", &items_left);
    module.def("subscribers", &subscribers);
    module.def("post", &post);
    module.def("downstream", &downstream);
    module.def("has_ended", &has_ended);
    module.def("is_queued", &is_queued);
    module.def("is_in_flowgraph", &is_in_flowgraph);
}
