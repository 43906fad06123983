// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_tuner.h>

namespace gr::rfsei::wifi
{
namespace
{

constexpr double margin_s = 4e-6; // for the filter to settle
constexpr double shortest_s = 150e-6;
constexpr size_t views_kept = 8; // the 20 MHz parts of the widest channel

} // namespace

const tuner::view& tuner::at(double start_s, double stop_s, double offset_hz)
{
    for (auto kept = d_views.rbegin(); kept != d_views.rend(); ++kept)
        if (std::abs(kept->offset_hz - offset_hz) <= detuning_hz &&
            kept->start_s <= std::max(start_s, 0.0) && stop_s <= kept->stop_s)
            return *kept;
    if (d_views.size() == views_kept)
        d_views.erase(d_views.begin());

    const double rate = d_excerpt.rate;
    const size_t first = d_excerpt.index_at(start_s - margin_s), batch = d_filter.batch();
    const size_t needed =
        d_excerpt.index_at(std::max(stop_s, start_s + shortest_s) + margin_s) - first;
    const size_t count = std::min((needed + batch - 1) / batch * batch, d_excerpt.count - first);
    stop_s = first + count < d_excerpt.count ? (first + count) / rate - margin_s : INFINITY;
    return d_views.emplace_back(view{
        d_filter(d_excerpt.samples + first, count, offset_hz), first / rate, stop_s, offset_hz});
}

} // namespace gr::rfsei::wifi
