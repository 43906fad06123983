// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/gfsk_decoder.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::rfsei
{
namespace
{

using lanes = gfsk_decoder::lanes;
using paths = gfsk_decoder::paths;
using field = gfsk_decoder::field;
constexpr size_t states = gfsk_decoder::states, branches = gfsk_decoder::branches;

constexpr float right_angle = M_PI / 2;
constexpr float impossible = -1e9f;
// How much of its turn a symbol has made, a quarter of a symbol before and after it starts.
constexpr float turned_before = 0.0245f, turned_after = 0.2745f;

constexpr float first_phase_variance = 0.1f;
constexpr float first_deviation_variance = 0.01f; // an index of 0.45 to 0.55
constexpr float phase_walk = 2e-4f;               // variance per symbol
constexpr float least_phase_noise = 0.01f;        // no radio fits the model better

// In symbols. The clock's memory starts short, to mend what sync left.
constexpr size_t steering_interval = 8;
constexpr float first_clock_memory = 30, clock_memory = 250;
// The gain's memory grows with the noise.
constexpr float least_gain_memory = 40, gain_memory_per_noise = 500;
// A signal matches its path by 1 per symbol, and noise by well under this.
constexpr float present = 0.6f;

// The two samples around a symbol's start, matched to it and to the one before. For symbols a and b
// of +1 or -1, the match is constant + a * by_last + b * by_next + a * b * by_both.
struct matches {
    sample constant, by_last, by_next, by_both;
};

matches match(sample early, sample late)
{
    const sample alike = std::polar(0.25f, (turned_after - turned_before) * right_angle);
    const sample unlike = std::polar(0.25f, (turned_after + turned_before) * right_angle);
    const auto times_j = [](sample x) { return sample(-x.imag(), x.real()); };
    const sample sum = early + late;
    const sample ramp = times_j(early - late) * alike.imag(), peak = times_j(sum) * unlike.imag();
    return {sum * (alike.real() + unlike.real()),
            ramp + peak,
            ramp - peak,
            sum * (alike.real() - unlike.real())};
}

// Scores one more symbol on each branch, and runs that branch's Kalman filter.
RFSEI_VECTORISED void extend(paths& __restrict p,
                             const lanes& __restrict symbols,
                             const matches& m,
                             float noise,
                             float drift)
{
    for (size_t i = 0; i < branches; i++) {
        const float last = p[field::last_symbol][i], next = symbols[i];
        const float re = m.constant.real() + last * m.by_last.real() +
                         next * (m.by_next.real() + last * m.by_both.real());
        const float im = m.constant.imag() + last * m.by_last.imag() +
                         next * (m.by_next.imag() + last * m.by_both.imag());
        const float x = p[field::carrier_re][i], y = p[field::carrier_im][i];
        const float error = std::min(std::max(im * x - re * y, -2.f), 2.f);
        p[field::metric][i] += re * x + im * y;
        p[field::lateness][i] -= error * (last + next);
        p[field::last_symbol][i] = next;

        const float pp = p[field::cov_pp][i], pt = p[field::cov_pt][i], pd = p[field::cov_pd][i];
        const float weight = 1 / (pp + noise), kept = noise * weight;
        const float turn = p[field::turn][i] += pt * weight * error;
        const float deviation = p[field::deviation][i] += pd * weight * error;
        const float tt = p[field::cov_tt][i] - pt * pt * weight;
        const float td = p[field::cov_td][i] - pt * pd * weight;
        const float dd = p[field::cov_dd][i] - pd * pd * weight;
        const float new_pt = pt * kept + tt + next * td, new_pd = pd * kept + td + next * dd;
        p[field::cov_pp][i] = (pp + pt + next * pd) * kept + new_pt + next * new_pd + phase_walk;
        p[field::cov_pt][i] = new_pt;
        p[field::cov_pd][i] = new_pd;
        p[field::cov_tt][i] = tt + drift;
        p[field::cov_td][i] = td;
        p[field::cov_dd][i] = dd;

        // Turn by a right angle and a little more. (1 + jt) / (1 - jt) has unit size for any t.
        const float t = (pp * weight * error + turn + next * deviation) / 2;
        const float scale = next / (1 + t * t), cos = (1 - t * t) * scale, sin = 2 * t * scale;
        p[field::carrier_re][i] = -x * sin - y * cos;
        p[field::carrier_im][i] = x * cos - y * sin;
    }
}

// Branches i and i + states end in state i, which then starts branches 2i and 2i + 1.
RFSEI_VECTORISED void keep_survivors(paths& __restrict p, float* __restrict leads)
{
    for (size_t i = 0; i < states; i++)
        leads[i] = p[field::metric][i + states] - p[field::metric][i];
    for (lanes& values : p) {
        const lanes old = values;
#pragma GCC unroll 1
        for (size_t i = 0; i < states; i++) {
            const float low = old[i], high = old[i + states];
            values[2 * i] = values[2 * i + 1] = leads[i] > 0 ? high : low;
        }
    }
}

size_t best_branch(const paths& p)
{
    return std::max_element(p[field::metric].begin(), p[field::metric].end()) -
           p[field::metric].begin();
}

// By how much each state's branch from a high state led its branch from a low one.
using step = std::array<float, states>;

size_t earlier_state(const step& leads, size_t state, bool of_rival = false)
{
    return state >> 1 | ((leads[state] > 0) != of_rival ? states / 2 : 0);
}

uint32_t detour(const std::vector<step>& steps, size_t index, size_t state)
{
    size_t best = earlier_state(steps[index], state);
    size_t rival = earlier_state(steps[index], state, true);
    uint32_t differences = 0;
    for (size_t age = 1; age < 32 && age <= index && best != rival; age++) {
        differences |= uint32_t((best ^ rival) & 1) << age;
        best = earlier_state(steps[index - age], best);
        rival = earlier_state(steps[index - age], rival);
    }
    return differences;
}

std::vector<gfsk_decoder::decision> trace_back(const std::vector<step>& steps, size_t state)
{
    std::vector<gfsk_decoder::decision> decisions(steps.size());
    for (size_t i = steps.size(); i-- > 0; state = earlier_state(steps[i], state))
        decisions[i] = {uint8_t(state & 1), std::abs(steps[i][state]), detour(steps, i, state)};
    return decisions;
}

} // namespace

gfsk_decoder::gfsk_decoder(std::vector<sample> samples, const lock& first)
    : d_samples(std::move(samples)), d_amplitude(std::abs(first.gain)),
      d_phase_noise(first.noise / 2 + least_phase_noise),
      d_ceiling(1.2f + 2 * std::sqrt(first.noise)), d_drift(first.drift * first.drift)
{
    require(std::isfinite(first.start), "the start must be finite");
    require(d_amplitude > 0 && first.noise >= 0,
            "the gain must be above 0, and the noise not below");
    d_paths[carrier_re].fill(first.gain.real() / d_amplitude);
    d_paths[carrier_im].fill(first.gain.imag() / d_amplitude);
    d_paths[cov_pp].fill(first_phase_variance);
    d_paths[cov_tt].fill(first.frequency * first.frequency);
    d_paths[cov_dd].fill(first_deviation_variance);
    set_clock(first.start);
}

// Samples are taken half a sample before and after each symbol's start, by cubic interpolation.
void gfsk_decoder::set_clock(double position)
{
    d_position = position;
    const float t = position - 0.5 - std::floor(position - 0.5);
    const float outer = t * (t - 1) / 6, inner = (t + 1) * (t - 2) / 2;
    d_taps = {outer * (2 - t), inner * (t - 1), -inner * t, outer * (t + 1)};
    for (float& tap : d_taps)
        tap /= d_amplitude;
}

// In amplitudes, with zeros outside the samples.
inline sample gfsk_decoder::interpolate(double position) const
{
    if (!(position >= 1 && position + 2 < ptrdiff_t(d_samples.size())))
        return 0;
    const sample* x = &d_samples[ptrdiff_t(position) - 1];
    const sample value = d_taps[0] * x[0] + d_taps[1] * x[1] + d_taps[2] * x[2] + d_taps[3] * x[3];
    const float power = std::norm(value);
    return power > d_ceiling * d_ceiling ? value * (d_ceiling / std::sqrt(power)) : value;
}

void gfsk_decoder::advance(const lanes& symbols)
{
    const sample early = interpolate(d_position - 0.5), late = interpolate(d_position + 0.5);
    extend(d_paths, symbols, match(early, late), d_phase_noise, d_drift);
    d_position += 2;
    d_symbols++;
}

void gfsk_decoder::keep_only(size_t branch)
{
    for (lanes& values : d_paths)
        values.fill(float(values[branch]));
    d_paths[metric].fill(0);
    d_paths[lateness].fill(0);
    d_steered_at = d_symbols;
}

// Takes the best path's metric and timing errors out of all paths, and into the gain and the clock.
void gfsk_decoder::steer(size_t best, float matched)
{
    const float late = d_paths[lateness][best], symbols = d_symbols - d_steered_at;
    for (size_t i = 0; i < branches; i++) {
        d_paths[metric][i] -= matched;
        d_paths[lateness][i] -= late;
    }
    // A delay of one sample adds a right angle to the sum in half of all symbols.
    const float memory = std::min(first_clock_memory + d_symbols, clock_memory);
    const float gain_memory = least_gain_memory + gain_memory_per_noise * d_phase_noise;
    d_amplitude *= 1 + std::clamp(matched - symbols, -symbols, symbols) / gain_memory;
    set_clock(d_position + std::clamp(late * 2 / right_angle / memory, -0.25f, 0.25f));
    d_steered_at = d_symbols;
}

void gfsk_decoder::train(const uint8_t* symbols, size_t count)
{
    lanes all;
    for (size_t i = 0; i < count; i++) {
        all.fill(symbols[i] ? 1 : -1);
        advance(all);
    }
    keep_only(0);
}

gfsk_decoder::reading gfsk_decoder::decode(const uint8_t* code, size_t width, size_t count)
{
    require(width >= 1 && width <= steering_interval, "a bit is sent as 1 to 8 symbols");
    std::vector<lanes> columns(width);
    for (size_t i = 0; i < branches * width; i++)
        columns[i % width][i / width] = code[i] ? 1 : -1;
    std::fill(d_paths[metric].begin() + 2, d_paths[metric].end(), impossible);

    // Page's test: the signal ended where the sum of (match - present) peaked.
    const float patience = 8 + 30 * d_phase_noise;
    float shortfall = 0, matched = 0;
    size_t bits_on_air = 0, best = 0;
    std::vector<step> steps;
    while (steps.size() < count && shortfall < patience && has_samples()) {
        for (const lanes& symbols : columns)
            advance(symbols);
        keep_survivors(d_paths, steps.emplace_back().data());
        best = best_branch(d_paths);
        shortfall = std::max(shortfall + present * width - (d_paths[metric][best] - matched), 0.f);
        matched = d_paths[metric][best];
        if (shortfall == 0)
            bits_on_air = steps.size();
        if (d_symbols - d_steered_at >= steering_interval)
            steer(best, std::exchange(matched, 0));
    }
    keep_only(best);
    return {trace_back(steps, best / 2), bits_on_air};
}

} // namespace gr::rfsei
