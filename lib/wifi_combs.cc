// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_signatures.h>

#include <algorithm>

namespace gr::rfsei::wifi
{
namespace
{

constexpr int side_teeth = 6;
constexpr double channel_teeth = 10; // combs whose middles are closer than this are the same one
constexpr size_t comb_frames = 3;    // the most that one short training field fills

// Continues a circular spectrum for `reach` bins each way.
void wrap(reals* bins, size_t size, size_t reach)
{
    std::copy_n(bins + size - reach, reach, bins - reach);
    std::copy_n(bins, reach, bins + size);
}

template <size_t terms> RFSEI_INLINED reals sum_at(const reals* bins, const ptrdiff_t* offsets)
{
    floats even = bins[offsets[0]].value, odd = bins[offsets[1]].value;
    for (size_t term = 2; term < terms; term += 2) {
        even += bins[offsets[term]].value;
        odd += bins[offsets[term + 1]].value;
    }
    return {even + odd};
}

RFSEI_FUSED void
contrast(const reals* powers, const ptrdiff_t* gaps, size_t size, reals* __restrict out)
{
    for (size_t bin = 0; bin < size; bin++)
        out[bin].value =
            powers[bin].value /
            (powers[bin].value + sum_at<4>(powers + bin, gaps).value * 0.25f + least_bin_power);
}

// Writes each mean, and then the highest.
RFSEI_FUSED void
mean_over_teeth(const reals* contrasts, const ptrdiff_t* teeth, size_t size, reals* __restrict out)
{
    floats highest = {};
    for (size_t bin = 0; bin < size; bin++) {
        const floats mean =
            sum_at<2 * side_teeth>(contrasts + bin, teeth).value * (0.5f / side_teeth);
        out[bin].value = mean;
        highest = mean > highest ? mean : highest;
    }
    out[size].value = highest;
}

} // namespace

comb_shape::comb_shape(size_t size_, double tooth_spacing_, float threshold_)
    : size(size_), tooth_spacing(tooth_spacing_), threshold(threshold_)
{
    require(tooth_spacing * size >= 4 && tooth_spacing * side_teeth < 1 - 2.0 / size,
            "teeth must be 4 bins apart, and half the comb must fit the band");
    require(threshold > 0, "the threshold must be above 0");
    for (int tooth = -side_teeth; tooth <= side_teeth; tooth++)
        if (tooth)
            teeth.push_back(std::lround(tooth * tooth_spacing * size));
    for (const double gap : {-0.62, -0.38, 0.38, 0.62})
        gaps.push_back(std::lround(gap * tooth_spacing * size));
}

comb_search::comb_search(const comb_shape& shape)
    : d_shape(shape), d_reach(shape.teeth.back() + 1), d_powers(shape.size + 2 * d_reach),
      d_contrasts(d_powers.size()), d_scores(shape.size + 1)
{
}

void comb_search::look(const per_lane<ptrdiff_t>& frames)
{
    const size_t size = d_shape.size;
    reals* contrasts = &d_contrasts[d_reach];
    wrap(powers(), size, d_shape.gaps.back() + 1);
    contrast(powers(), d_shape.gaps.data(), size, contrasts);
    wrap(contrasts, size, d_reach);
    mean_over_teeth(contrasts, d_shape.teeth.data(), size, d_scores.data());
    for (size_t lane = 0; lane < lanes; lane++)
        if (d_scores[size].value[lane] > d_shape.threshold)
            collect(lane, frames[lane]);
}

void comb_search::collect(size_t lane, size_t frame)
{
    const ptrdiff_t size = d_shape.size;
    std::vector<candidate> candidates;
    for (ptrdiff_t centre = 0; centre < size; centre++)
        if (const float score = d_scores[centre].value[lane]; score > d_shape.threshold)
            candidates.emplace_back(score, centre);
    const double reach = channel_teeth * d_shape.tooth_spacing * size;
    for (const auto& [score, centre] : best_apart(candidates, size, reach))
        d_found.push_back({frame, std::remainder(refine(lane, centre) / size, 1.0), score});
}

// Each tooth votes for the middle with its own centroid, and no tooth outvotes the rest.
double comb_search::refine(size_t lane, ptrdiff_t centre) const
{
    const double spacing = d_shape.tooth_spacing * d_shape.size;
    double votes = 0, weights = least_bin_power;
    for (const ptrdiff_t tooth : d_shape.teeth) {
        const reals* peak = &d_powers[d_reach + wrapped(centre + tooth, d_shape.size)];
        const auto at = [&](ptrdiff_t bin) { return peak[bin].value[lane]; };
        const double sum = at(-1) + at(0) + at(1) + least_bin_power;
        double with_gaps = sum;
        for (const ptrdiff_t gap : d_shape.gaps)
            with_gaps += at(gap);
        const double rounding = tooth - std::rint(tooth / spacing) * spacing;
        votes += (at(1) - at(-1) + rounding * sum) / with_gaps;
        weights += sum / with_gaps;
    }
    return std::isfinite(votes / weights) ? centre + votes / weights : centre;
}

std::vector<comb_search::comb> comb_search::best_of_each()
{
    std::stable_sort(d_found.begin(), d_found.end(), [](const comb& a, const comb& b) {
        return a.frame < b.frame;
    });
    std::vector<comb> best;
    for (auto now = d_found.begin(); now != d_found.end(); ++now) {
        const auto teeth_from = [&](const comb& other) {
            return std::abs(std::remainder(now->frequency - other.frequency, 1.0)) /
                   d_shape.tooth_spacing;
        };
        bool goes_on = false;
        for (auto later = now; later != d_found.end() && later->frame <= now->frame + comb_frames;
             ++later)
            goes_on |= later->frame == now->frame + comb_frames && teeth_from(*later) < 0.25;
        if (goes_on)
            continue;
        auto same = best.rbegin();
        const auto recent = [&] {
            return same != best.rend() && same->frame + comb_frames > now->frame;
        };
        while (recent() && teeth_from(*same) >= channel_teeth)
            ++same;
        if (recent()) {
            if (same->score >= now->score)
                continue;
            best.erase(std::next(same).base());
        }
        best.push_back(*now);
    }
    return best;
}

} // namespace gr::rfsei::wifi
