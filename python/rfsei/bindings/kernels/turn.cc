// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <chrono>
#include <mutex>
#include <utility>

namespace gr::rfsei::turn
{
namespace
{

// Turns only save time, so a thread goes on without one before it could ever deadlock.
constexpr std::chrono::milliseconds patience(5);

std::timed_mutex mutex;
thread_local bool has_turn = false;

struct context {
};

const binding bind_turn([](py::module_& module) {
    py::class_<context>(module, "Turn")
        .def(py::init())
        .def("__enter__",
             [](context&) {
                 has_turn = has_turn || mutex.try_lock();
                 if (!has_turn) {
                     const py::gil_scoped_release released;
                     has_turn = mutex.try_lock_for(patience);
                 }
             })
        .def("__exit__", [](context&, const py::args&) {
            if (std::exchange(has_turn, false))
                mutex.unlock();
        });
});

} // namespace

pause::pause() : d_had_turn(std::exchange(has_turn, false))
{
    if (d_had_turn)
        mutex.unlock();
}

pause::~pause()
{
    if (d_had_turn)
        has_turn = mutex.try_lock_for(patience);
}

} // namespace gr::rfsei::turn
