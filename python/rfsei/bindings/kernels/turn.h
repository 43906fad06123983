// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A lock for threads that mostly run Python. NumPy lets go of the GIL in every small operation, and
// each time a waiting thread is woken, at more cost than the operation. Threads that take turns
// wait here instead, and change over only when one of them enters a long kernel.
namespace gr::rfsei::turn
{

// Gives up this thread's turn, if it has one, for as long as it lives. It needs the GIL released.
class pause
{
public:
    pause();
    ~pause();

private:
    bool d_had_turn;
};

} // namespace gr::rfsei::turn
