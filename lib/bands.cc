// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/bands.h>
#include <gnuradio/rfsei/separation.h>

#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

// However long it is averaged, a real floor is only known this well.
constexpr double carrier_margin = 1.6, activity_margin = 1.12;
constexpr double anchor_chance = 1e-3, activity_chance = 1e-6;
constexpr int smoothing = 9;
constexpr double dc_residue = 0.1;
constexpr double swinging_quiet = 0.95, swinging_steadiness = 0.7; // shares of a band's mean power
constexpr double restless = 1.2;
// Peaks lower than this over the floor, and closer than this share of the band, are one rough
// signal or one rough floor.
constexpr double ripple = 8, ripple_spacing = 1. / 32;
constexpr double ripple_fill = 0.6;

double limit(const rarity& chance, double frames, int bins)
{
    return std::max(chance.limit(frames, bins), carrier_margin);
}

levels capped(const levels& ratios, double cap)
{
    return tabulate(ratios.size(), [&](size_t i) { return std::min(ratios[i], cap); });
}

// Returns the signals among the bins that pass a test.
template <typename Test>
std::vector<span> separate_where(const levels& power, const levels& floor, Test test)
{
    std::vector<char> anchors(power.size());
    for (size_t bin = 0; bin < power.size(); bin++)
        anchors[bin] = test(bin);
    return separate(tabulate(power.size(), [&](size_t i) { return power[i] - floor[i]; }), anchors);
}

// Merges dense runs of three or more weak peaks. Of a sparse run, keeps the clear ones.
std::vector<span> merge_ripples(const std::vector<span>& parts, const levels& ratios)
{
    const auto ends_run = [&](span left, span right) {
        return std::max(peak(ratios, left), peak(ratios, right)) >= ripple ||
               right[0] - left[1] > ripple_spacing * ratios.size();
    };
    std::vector<span> merged;
    for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
        end = std::min(std::adjacent_find(first, parts.end(), ends_run), parts.end() - 1) + 1;
        const span run = {first[0][0], end[-1][1]};
        const int filled = std::accumulate(
            first, end, 0, [](int total, span part) { return total + width(part); });
        if (end - first >= 3 && filled > ripple_fill * width(run))
            merged.push_back(run);
        else
            std::copy_if(first, end, std::back_inserter(merged), [&](span part) {
                return end - first < 3 || peak(ratios, part) > ripple / 3;
            });
    }
    return merged;
}

// Where the level keeps changing, a little of the louder times gets into some bins' quiet level.
bool is_in_restless_band(const background& over, span bins)
{
    const span around = widened(bins, smoothing, whole(over.mean));
    return width(bins) < smoothing && sum(over.mean, around) > restless * sum(over.quiet, around);
}

// Bursts across 0 Hz disturb the estimate of DC, which shows between them where noise is very low.
bool is_left_by_dc_removal(const background& over, span bins)
{
    const int middle = over.quiet.size() / 2;
    return bins[0] <= middle && middle < bins[1] && over.quiet[middle] == peak(over.quiet, bins) &&
           over.quiet[middle] < dc_residue * over.mean[middle];
}

} // namespace

bands::bands(const background& over, double chance) : d_over(over)
{
    const size_t bins = over.floor.size();
    d_steady = tabulate(bins, [&](size_t i) { return over.quiet[i] / over.floor[i]; });
    d_active =
        capped(tabulate(bins, [&](size_t i) { return over.recurring[i] / over.floor[i]; }), 2);
    d_loud = separate_where(
        over.mean, over.floor, [&](size_t i) { return over.mean[i] > ripple * over.floor[i]; });

    const rarity false_alarm(chance / bins);
    for (const span part : merge_ripples(raised_parts(), d_steady))
        if (is_carrier(part, false_alarm))
            d_carriers.push_back(part);
    for (const span band : d_loud)
        if (is_swinging(band)) {
            const auto is_inside = [&](span part) {
                return 2 * band[0] <= part[0] + part[1] && part[0] + part[1] < 2 * band[1];
            };
            d_carriers.erase(std::remove_if(d_carriers.begin(), d_carriers.end(), is_inside),
                             d_carriers.end());
            d_carriers.push_back(band);
        }
}

std::vector<span> bands::raised_parts() const
{
    const rarity chance(anchor_chance);
    const double frames = std::round(average(d_over.quiet_frames, whole(d_steady)));
    const double alone = limit(chance, frames, 1), together = limit(chance, frames, smoothing);
    const levels around = running_mean(capped(d_steady, 4), smoothing);
    return separate_where(d_over.quiet, d_over.floor, [&](size_t i) {
        return d_steady[i] > alone || (around[i] > together && d_steady[i] > 1.2);
    });
}

bool bands::is_carrier(span bins, const rarity& false_alarm) const
{
    const double frames = std::floor(average(d_over.quiet_frames, bins));
    const double doubt = is_in_restless_band(d_over, bins) ? 2 : 1;
    return average(d_steady, bins) > doubt * limit(false_alarm, frames, width(bins)) &&
           !is_left_by_dc_removal(d_over, bins);
}

std::vector<span> bands::active() const
{
    const double least =
        std::max(rarity(activity_chance).limit(d_over.frames, smoothing), activity_margin);
    const levels wide = running_mean(d_active, smoothing), close = running_mean(d_active, 3);
    return cluster_where(whole(wide), 3, 0.01, [&](int i) {
        return wide[i] > least && close[i] > (1 + activity_margin) / 2;
    });
}

bool bands::is_steady(span bins) const
{
    return average(capped(d_steady, 2), bins) > (1 + carrier_margin) / 2;
}

bool bands::is_active(span bins) const
{
    return average(d_active, bins) > (1 + activity_margin) / 2;
}

bool bands::is_swinging(span bins) const
{
    const double power = sum(d_over.mean, bins);
    if (sum(d_over.quiet, bins) > swinging_quiet * power)
        return false;
    const levels course = d_over.course(bins);
    return course.size() >= 4 && ranked(course, 0) > swinging_steadiness * power;
}

} // namespace gr::rfsei::detector
