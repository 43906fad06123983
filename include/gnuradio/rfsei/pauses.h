// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/planes.h>

namespace gr::rfsei::detector
{

// Bursts that recur with pauses too short to leave a whole row of the background quiet would pass
// for a carrier. This looks for such pauses, of at least `pause_frames`, in each band whose `quiet`
// level is raised, and lowers that level to the floor wherever they hold only noise.
void allow_for_pauses(const plane& square, const levels& floor, int pause_frames, levels& quiet);

} // namespace gr::rfsei::detector
