// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

namespace gr::rfsei
{

// Writes in[i] * conj(other[i]).
void times_conjugate(const sample* in, const sample* other, size_t count, sample* out);

// Returns the sum of those products, which does not depend on how the samples are aligned.
sample dot(const sample* in, const sample* other, size_t count);

// The sums of the samples' powers and of those powers' squares, which tell a steady envelope from
// noise.
struct power_sums {
    double plain, squared;
};
power_sums sum_powers(const sample* in, size_t count);

} // namespace gr::rfsei
