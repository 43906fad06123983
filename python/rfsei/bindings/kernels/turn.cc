// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace gr::rfsei::turn
{
namespace
{

// Past this, the other thread is in no short step, and sleeping for the GIL costs little more.
constexpr std::chrono::microseconds patience(600);

thread_local int depth = 0; // of `with Turn()`; its address stands for the thread
std::atomic<const int*> holder = nullptr;

void take()
{
    holder = depth > 0 ? &depth : nullptr;
}

void give_up()
{
    const int* mine = &depth;
    holder.compare_exchange_strong(mine, nullptr);
}

struct context {
};

const binding bind_turn([](py::module_& module) {
    py::class_<context>(module, "Turn")
        .def(py::init())
        .def("__enter__",
             [](context&) {
                 depth++;
                 take();
             })
        .def("__exit__", [](context&, const py::args&) {
            if (--depth <= 0)
                give_up();
        });
});

} // namespace

pause::pause()
{
    give_up();
}

pause::~pause()
{
    if (holder) {
        const auto until = std::chrono::steady_clock::now() + patience;
        while (holder && std::chrono::steady_clock::now() < until)
            std::this_thread::yield();
    }
    take();
}

} // namespace gr::rfsei::turn
