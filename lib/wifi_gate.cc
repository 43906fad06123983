// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/wifi_gate.h>

namespace gr::rfsei::wifi
{
namespace
{

constexpr int side_teeth = 6;
constexpr double channel_teeth = 10; // combs whose middles are closer than this are the same one
constexpr size_t comb_frames = 3;    // the most that one short training field fills
constexpr size_t block_frames = 12;  // the shortest 802.11b preamble always fills one block
constexpr double code_widths = 1.5;  // in chip rates: codes that are closer are the same one
constexpr float tiny = 1e-15f;

// A circular spectrum, with room to continue it each way.
class ring
{
public:
    ring(size_t size, size_t reach)
        : d_size(size), d_reach(reach), d_bins(new reals[size + 2 * reach])
    {
    }

    reals* bins() const { return &d_bins[d_reach]; }
    void wrap()
    {
        std::copy_n(bins() + d_size - d_reach, d_reach, bins() - d_reach);
        std::copy_n(bins(), d_reach, bins() + d_size);
    }

private:
    size_t d_size, d_reach;
    std::unique_ptr<reals[]> d_bins;
};

template <size_t terms> RFSEI_INLINED reals sum_at(const reals* bins, const ptrdiff_t* offsets)
{
    floats even = bins[offsets[0]].value, odd = bins[offsets[1]].value;
    for (size_t term = 2; term < terms; term += 2) {
        even += bins[offsets[term]].value;
        odd += bins[offsets[term + 1]].value;
    }
    return {even + odd};
}

// Takes each bin's power and adds it to its sum, and leaves the bin at unit size.
RFSEI_FUSED void split(values* bins, size_t size, reals* __restrict powers, reals* __restrict sums)
{
    for (size_t bin = 0; bin < size; bin++) {
        const floats level = power(bins[bin]).value;
        powers[bin].value = level;
        sums[bin].value += level;
        bins[bin] = bins[bin] * inverse_root({level + tiny});
    }
}

RFSEI_FUSED void add_phase_steps(
    const values* phases, size_t size, size_t step, const values& turns, values* __restrict sums)
{
    const values turn = {turns.real, turns.imag};
    for (size_t bin = 0, above = step; bin < size; bin++, above++) {
        above = above < size ? above : 0;
        sums[bin] = sums[bin] + phases[above] * values{phases[bin].real, -phases[bin].imag} * turn;
    }
}

// Adds the lanes that are 1 or 2 apart.
RFSEI_FUSED void add_neighbours(values* steps, reals* powers, size_t size, size_t distance)
{
    for (size_t bin = 0; bin < size; bin++)
        for (floats* sums : {&steps[bin].real, &steps[bin].imag, &powers[bin].value}) {
            floats other;
            if (distance == 1)
                shuffle<1, 0, 3, 2, 5, 4, 7, 6>(*sums, *sums, other);
            else
                shuffle<2, 3, 0, 1, 6, 7, 4, 5>(*sums, *sums, other);
            *sums += other;
        }
}

RFSEI_FUSED void
contrast(const reals* powers, const ptrdiff_t* gaps, size_t size, reals* __restrict out)
{
    for (size_t bin = 0; bin < size; bin++)
        out[bin].value = powers[bin].value /
                         (powers[bin].value + sum_at<4>(powers + bin, gaps).value * 0.25f + tiny);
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

// Writes the power of each bin, and then the highest, from a transform that runs backwards.
RFSEI_FUSED void reversed_powers(const values* bins, size_t size, reals* __restrict out)
{
    floats highest = {};
    for (size_t bin = 0; bin < size; bin++) {
        const floats level = out[bin].value = power(bins[bin ? size - bin : 0]).value;
        highest = level > highest ? level : highest;
    }
    out[size].value = highest;
}

ptrdiff_t wrapped(ptrdiff_t bin, ptrdiff_t bins)
{
    return bin < 0 ? bin + bins : bin < bins ? bin : bin - bins;
}

using candidate = std::pair<float, ptrdiff_t>; // its merit and its bin

// Keeps those that are more than `reach` from every better one that is kept, around the circle.
std::vector<candidate> best_apart(std::vector<candidate>& all, ptrdiff_t bins, double reach)
{
    std::sort(all.rbegin(), all.rend());
    std::vector<candidate> kept;
    for (const candidate& next : all)
        if (std::all_of(kept.begin(), kept.end(), [&](const candidate& better) {
                const ptrdiff_t apart = std::abs(next.second - better.second);
                return std::min(apart, bins - apart) > reach;
            }))
            kept.push_back(next);
    return kept;
}

double distance(double frequency, double other)
{
    return std::abs(std::remainder(frequency - other, 1.0));
}

} // namespace

gate::gate(size_t size,
           double tooth_spacing,
           float comb_threshold,
           const std::vector<float>& code,
           double symbol_rate,
           float code_threshold)
    : d_tooth_spacing(tooth_spacing), d_comb_threshold(comb_threshold), d_symbol_rate(symbol_rate),
      d_chip_rate(symbol_rate * code.size()), d_code_threshold(code_threshold)
{
    require(size >= 16 && size <= lane_fft::max_size && size % 4 == 0,
            "the size is a multiple of 4, from 16");
    require(tooth_spacing * size >= 4 && tooth_spacing * side_teeth < 1 - 2.0 / size,
            "teeth must be 4 bins apart, and half the comb must fit the band");
    require(symbol_rate > 0 && symbol_rate < 1, "the symbol rate must be below the sample rate");
    require(!code.empty(), "the code needs chips");
    require(comb_threshold > 0 && code_threshold > 0, "thresholds must be above 0");
    for (size_t i = 0; i < size; i++)
        d_window.push_back(std::sin(M_PI * (i + 0.5) / size));
    for (int tooth = -side_teeth; tooth <= side_teeth; tooth++)
        if (tooth)
            d_teeth.push_back(std::lround(tooth * tooth_spacing * size));
    for (const double gap : {-0.62, -0.38, 0.38, 0.62})
        d_gaps.push_back(std::lround(gap * tooth_spacing * size));
    for (size_t frame = 0; frame < block_frames; frame++)
        d_turns.push_back(phasor(-symbol_rate * (size / 2) * frame));
    match_code(code);
}

void gate::match_code(const std::vector<float>& code)
{
    const auto response = [&](double frequency) {
        std::complex<double> sum = 0;
        for (size_t chip = 0; chip < code.size(); chip++)
            sum += double(code[chip]) * std::polar(1.0, -2 * M_PI * frequency * chip / d_chip_rate);
        return sum;
    };
    fft forward(size(), fft::forward);
    float used = 0;
    for (size_t bin = 0; bin < size(); bin++) {
        const double lower = std::remainder(double(bin) / size(), 1.0),
                     upper = lower + d_symbol_rate;
        const float inside = std::abs(lower + upper) < d_chip_rate;
        forward.in()[bin] =
            std::polar<float>(inside, std::arg(response(upper) * std::conj(response(lower))));
        used += inside;
    }
    forward.execute();
    for (size_t bin = 0; bin < size(); bin++)
        d_code_filter.push_back(std::conj(forward.out()[bin]) / (used * block_frames * size()));
}

// Eight blocks side by side, and one frame of each at a time.
struct gate::batch {
    batch(size_t size, size_t reach)
        : spectra(size), matches(size), powers(size, reach), contrasts(size, reach),
          scores(size + 1)
    {
    }

    lane_fft spectra, matches;
    ring powers, contrasts;
    std::vector<reals> scores, block_powers;
    std::vector<values> steps;
};

gate::sightings gate::scan(const excerpt& whole) const
{
    const size_t bins = size(), hop = bins / 2;
    const size_t frames = whole.count < bins ? 0 : whole.count / hop - 1;
    const auto place = [&](double frame, double frequency) {
        return sighting{(frame + 1) * hop / whole.rate, frequency * whole.rate};
    };
    batch rows(bins, d_teeth.back() + 1);
    std::vector<comb> combs;
    sightings found;
    for (size_t first = 0; first < frames;) {
        // The last few blocks are each shared by several lanes, so that few lanes idle.
        const size_t blocks = (frames - first - 1) / block_frames + 1;
        const size_t sharing = blocks <= 2 ? 4 : blocks <= 6 ? 2 : 1, run = block_frames / sharing;
        rows.steps.assign(bins, values{});
        rows.block_powers.assign(bins, reals{});
        for (size_t frame = first; frame < first + run; frame++)
            take_frames(whole, spaced(0, run, frame), rows, combs);
        for (size_t distance = 1; distance < sharing; distance *= 2)
            add_neighbours(rows.steps.data(), rows.block_powers.data(), bins, distance);
        match_steps(rows);
        for (size_t lane = 0; lane < lanes; lane += sharing, first += block_frames) {
            const double middle = (first + std::min(first + block_frames, frames) - 1) / 2.0;
            if (rows.scores[bins].value[lane] > d_code_threshold * d_code_threshold)
                for (const double frequency : find_spreads(rows, lane))
                    found.spreads.push_back(place(middle, frequency));
        }
    }
    for (const comb& best : best_of_each(std::move(combs)))
        found.combs.push_back(place(best.frame, best.frequency));
    return found;
}

// Looks for combs in one frame of each lane, and adds the frame to its block.
void gate::take_frames(const excerpt& whole,
                       const per_lane<ptrdiff_t>& frames,
                       batch& rows,
                       std::vector<comb>& combs) const
{
    const size_t bins = size(), hop = bins / 2, step = std::lround(d_symbol_rate * bins) % bins;
    per_lane<ptrdiff_t> starts;
    values turns;
    for (size_t lane = 0; lane < lanes; lane++) {
        const size_t start = frames[lane] * hop;
        starts[lane] = start + bins <= whole.count ? start : whole.count; // or silence
        turns.real[lane] = d_turns[frames[lane] % block_frames].real();
        turns.imag[lane] = d_turns[frames[lane] % block_frames].imag();
    }
    rows.spectra.load(whole.samples, whole.count, starts, d_window);
    rows.spectra.execute();
    split(rows.spectra.out(), bins, rows.powers.bins(), rows.block_powers.data());
    add_phase_steps(rows.spectra.out(), bins, step, turns, rows.steps.data());
    rows.powers.wrap();
    contrast(rows.powers.bins(), d_gaps.data(), bins, rows.contrasts.bins());
    rows.contrasts.wrap();
    mean_over_teeth(rows.contrasts.bins(), d_teeth.data(), bins, rows.scores.data());
    for (size_t lane = 0; lane < lanes; lane++)
        if (rows.scores[bins].value[lane] > d_comb_threshold)
            find_combs(rows, lane, frames[lane], combs);
}

// Scores each block's steps against the code's, at every centre.
void gate::match_steps(batch& rows) const
{
    for (size_t bin = 0; bin < size(); bin++)
        rows.spectra.in(bin) = rows.steps[bin];
    rows.spectra.execute();
    rows.matches.execute(rows.spectra.out(), 1, d_code_filter.data());
    reversed_powers(rows.matches.out(), size(), rows.scores.data());
}

// Spectral sidelobes repeat the steps a chip rate away, so power decides between neighbours.
std::vector<double> gate::find_spreads(const batch& rows, size_t lane) const
{
    const ptrdiff_t bins = size(), reach = std::min(d_chip_rate, 1.0) * bins / 2;
    const auto at = [&](const std::vector<reals>& row, ptrdiff_t bin) {
        return row[wrapped(bin, bins)].value[lane];
    };
    std::vector<candidate> candidates;
    for (ptrdiff_t centre = 0; centre < bins; centre++)
        if (const float match = at(rows.scores, centre);
            match > d_code_threshold * d_code_threshold && match >= at(rows.scores, centre + 1) &&
            match >= at(rows.scores, centre - 1)) {
            float level = 0;
            for (ptrdiff_t bin = centre - reach; bin < centre + reach; bin++)
                level += at(rows.block_powers, bin);
            if (std::isfinite(level))
                candidates.emplace_back(match * level, centre);
        }
    std::vector<double> frequencies;
    for (const auto& [_, centre] : best_apart(candidates, bins, code_widths * d_chip_rate * bins))
        frequencies.push_back(std::remainder(double(centre) / bins, 1.0));
    return frequencies;
}

void gate::find_combs(const batch& rows, size_t lane, size_t frame, std::vector<comb>& found) const
{
    const ptrdiff_t bins = size();
    std::vector<candidate> candidates;
    for (ptrdiff_t centre = 0; centre < bins; centre++)
        if (const float score = rows.scores[centre].value[lane]; score > d_comb_threshold)
            candidates.emplace_back(score, centre);
    for (const auto& [score, centre] :
         best_apart(candidates, bins, channel_teeth * d_tooth_spacing * bins))
        found.push_back({frame, std::remainder(refine(rows, lane, centre) / bins, 1.0), score});
}

// Each tooth votes for the middle with its own centroid, and no tooth outvotes the rest.
double gate::refine(const batch& rows, size_t lane, ptrdiff_t centre) const
{
    const double spacing = d_tooth_spacing * size();
    double votes = 0, weights = tiny;
    for (const ptrdiff_t tooth : d_teeth) {
        const reals* peak = rows.powers.bins() + wrapped(centre + tooth, size());
        const auto at = [&](ptrdiff_t bin) { return peak[bin].value[lane]; };
        const double sum = at(-1) + at(0) + at(1) + tiny;
        const double gaps = at(d_gaps[0]) + at(d_gaps[1]) + at(d_gaps[2]) + at(d_gaps[3]);
        const double weight = sum / (sum + gaps);
        const double rounding = tooth - std::rint(tooth / spacing) * spacing;
        votes += weight * ((at(1) - at(-1)) / sum + rounding);
        weights += weight;
    }
    return std::isfinite(votes / weights) ? centre + votes / weights : centre;
}

std::vector<gate::comb> gate::best_of_each(std::vector<comb> found) const
{
    std::stable_sort(
        found.begin(), found.end(), [](const comb& a, const comb& b) { return a.frame < b.frame; });
    std::vector<comb> best;
    for (auto now = found.begin(); now != found.end(); ++now) {
        const auto teeth_from = [&](const comb& other) {
            return distance(now->frequency, other.frequency) / d_tooth_spacing;
        };
        bool goes_on = false;
        for (auto later = now; later != found.end() && later->frame <= now->frame + comb_frames;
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
