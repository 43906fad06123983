// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <algorithm>
#include <cmath>
#include <vector>

// What a packet receiver is given and gives back, as in standards/base.py.
namespace gr::rfsei
{

struct excerpt {
    const sample* samples;
    size_t count;
    double rate;

    double duration_s() const { return count / rate; }
    // The nearest sample, or the nearer end.
    size_t index_at(double time_s) const
    {
        return std::fmin(std::fmax(std::round(time_s * rate), 0), count);
    }
};

enum class stage { no_sync, bad_header, unsupported_phy, cut_short, bad_crc };

template <typename Packet> struct verdict {
    std::vector<Packet> packets;
    stage furthest = stage::no_sync;

    void reach(stage failed_at) { furthest = std::max(furthest, failed_at); }
};

} // namespace gr::rfsei
