// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

namespace gr::rfsei
{

// Returns the share of I and Q values that are piled up on the two rails, or 0 if there is no pile.
// Unclipped values thin out toward their peak, or for a constant envelope crowd it only mildly.
// It reads a bounded number of samples.
double clipped_share(const sample* samples, size_t count);

} // namespace gr::rfsei
