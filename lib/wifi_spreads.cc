// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/wifi_signatures.h>

namespace gr::rfsei::wifi
{
namespace
{

constexpr double code_widths = 1.5; // in chip rates: codes that are closer are the same one

// Takes each bin's power and adds it to its sum, and leaves the bin at unit size.
RFSEI_FUSED void split(values* bins, size_t size, reals* __restrict powers, reals* __restrict sums)
{
    for (size_t bin = 0; bin < size; bin++) {
        const floats level = power(bins[bin]).value;
        powers[bin].value = level;
        sums[bin].value += level;
        bins[bin] = bins[bin] * inverse_root({level + least_bin_power});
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

} // namespace

spread_shape::spread_shape(size_t size_,
                           const std::vector<float>& code,
                           double symbol_rate,
                           float threshold_)
    : size(size_), chip_rate(symbol_rate * code.size()), threshold(threshold_)
{
    require(symbol_rate > 0 && symbol_rate < 1, "the symbol rate must be below the sample rate");
    require(!code.empty() && threshold > 0, "the code needs chips, and a threshold above 0");
    step = std::lround(symbol_rate * size) % size;
    for (size_t frame = 0; frame < block_frames; frame++)
        turns[frame] = phasor(-symbol_rate * (size / 2) * frame);

    const auto response = [&](double frequency) {
        std::complex<double> sum = 0;
        for (size_t chip = 0; chip < code.size(); chip++)
            sum += double(code[chip]) * std::polar(1.0, -2 * M_PI * frequency * chip / chip_rate);
        return sum;
    };
    fft forward(size, fft::forward);
    float used = 0;
    for (size_t bin = 0; bin < size; bin++) {
        const double lower = std::remainder(double(bin) / size, 1.0), upper = lower + symbol_rate;
        const float inside = std::abs(lower + upper) < chip_rate;
        forward.in()[bin] =
            std::polar<float>(inside, std::arg(response(upper) * std::conj(response(lower))));
        used += inside;
    }
    forward.execute();
    for (size_t bin = 0; bin < size; bin++)
        filter.push_back(std::conj(forward.out()[bin]) / (used * block_frames * size));
}

spread_search::spread_search(const spread_shape& shape)
    : d_shape(shape), d_steps(shape.size), d_sums(shape.size), d_scores(shape.size + 1),
      d_spectra(shape.size), d_matches(shape.size)
{
}

void spread_search::add(const per_lane<ptrdiff_t>& frames, values* bins, reals* powers)
{
    values turns;
    for (size_t lane = 0; lane < lanes; lane++) {
        const sample turn = d_shape.turns[frames[lane] % d_shape.block_frames];
        turns.real[lane] = turn.real();
        turns.imag[lane] = turn.imag();
    }
    split(bins, d_shape.size, powers, d_sums.data());
    add_phase_steps(bins, d_shape.size, d_shape.step, turns, d_steps.data());
}

void spread_search::finish(size_t sharing)
{
    const size_t size = d_shape.size;
    for (size_t distance = 1; distance < sharing; distance *= 2)
        add_neighbours(d_steps.data(), d_sums.data(), size, distance);
    for (size_t bin = 0; bin < size; bin++)
        d_spectra.in(bin) = d_steps[bin];
    d_spectra.execute();
    d_matches.execute(d_spectra.out(), 1, d_shape.filter.data());
    reversed_powers(d_matches.out(), size, d_scores.data());
    d_block_powers.swap(d_sums);
    d_sums.assign(size, reals{});
    d_steps.assign(size, values{});
}

// Spectral sidelobes repeat the steps a chip rate away, so power decides between neighbours.
std::vector<double> spread_search::frequencies(size_t lane) const
{
    const ptrdiff_t size = d_shape.size, reach = std::min(d_shape.chip_rate, 1.0) * size / 2;
    const float least = d_shape.threshold * d_shape.threshold;
    if (!(d_scores[size].value[lane] > least))
        return {};
    const auto at = [&](const std::vector<reals>& row, ptrdiff_t bin) {
        return row[wrapped(bin, size)].value[lane];
    };
    std::vector<candidate> candidates;
    for (ptrdiff_t centre = 0; centre < size; centre++)
        if (const float match = at(d_scores, centre); match > least &&
                                                      match >= at(d_scores, centre + 1) &&
                                                      match >= at(d_scores, centre - 1)) {
            float level = 0;
            for (ptrdiff_t bin = centre - reach; bin < centre + reach; bin++)
                level += at(d_block_powers, bin);
            if (std::isfinite(level))
                candidates.emplace_back(match * level, centre);
        }
    std::vector<double> found;
    for (const auto& [_, centre] :
         best_apart(candidates, size, code_widths * d_shape.chip_rate * size))
        found.push_back(std::remainder(double(centre) / size, 1.0));
    return found;
}

} // namespace gr::rfsei::wifi
