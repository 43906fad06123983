// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/series.h>
#include <gnuradio/rfsei/viterbi.h>

#include <algorithm>
#include <array>

namespace gr::rfsei
{
namespace
{

constexpr unsigned states = 64, half = states / 2;
// Steps run before and after a tail-biting block, so that its ends settle.
constexpr size_t settling = 42;

// A state holds the newest input in bit 0, so states i and i + half both lead to 2i and 2i + 1.
// Metrics lie within 12 branches of each other and return to zero after each run of steps, so 16
// bits hold them. A word as wide holds one state's choices over a run, the first highest.
using metrics = std::array<int16_t, states>;
using word = uint16_t;
constexpr size_t run = 16;
constexpr int16_t impossible = -13 * viterbi::largest_branch;

[[gnu::always_inline]] inline void extend_paths(const int16_t* soft,
                                                const int16_t* signs,
                                                size_t outputs,
                                                size_t steps,
                                                metrics& paths,
                                                word* choices)
{
    const std::vector<int16_t> weights(signs, signs + outputs * half); // known not to alias
    alignas(32) metrics now = paths;
    for (size_t first = 0; first < steps; first += run, choices += states) {
        const size_t count = std::min(run, steps - first);
        alignas(32) word chosen[states] = {};
        for (size_t step = 0; step < count; step++, soft += outputs) {
            alignas(32) int16_t branch[half] = {}, even[half], odd[half];
            for (size_t output = 0; output < outputs; output++)
                for (unsigned i = 0; i < half; i++)
                    branch[i] += weights[output * half + i] * soft[output];
            for (unsigned i = 0; i < half; i++) {
                const int16_t low_even = now[i] + branch[i], high_even = now[i + half] - branch[i];
                const int16_t low_odd = now[i] - branch[i], high_odd = now[i + half] + branch[i];
                chosen[i] = 2 * chosen[i] + (high_even > low_even);
                chosen[i + half] = 2 * chosen[i + half] + (high_odd > low_odd);
                even[i] = std::max(low_even, high_even);
                odd[i] = std::max(low_odd, high_odd);
            }
            for (unsigned i = 0; i < half; i++) {
                now[2 * i] = even[i];
                now[2 * i + 1] = odd[i];
            }
        }
        const word raise = 1u << (run - count);
        for (unsigned i = 0; i < half; i++) {
            choices[2 * i] = chosen[i] * raise;
            choices[2 * i + 1] = chosen[i + half] * raise;
        }
        const int16_t level = now[0];
        for (unsigned state = 0; state < states; state++)
            now[state] -= level;
    }
    paths = now;
}

RFSEI_VECTORISED void extend_all_paths(const int16_t* soft,
                                       const std::vector<int16_t>& signs,
                                       size_t steps,
                                       metrics& paths,
                                       word* choices)
{
    if (signs.size() == 2 * half) // WiFi's code, which has to keep up with 54 Mb/s
        extend_paths(soft, signs.data(), 2, steps, paths, choices);
    else
        extend_paths(soft, signs.data(), signs.size() / half, steps, paths, choices);
}

void trace_back(const word* choices, size_t steps, size_t state, uint8_t* bits)
{
    for (size_t step = steps; step--;) {
        bits[step] = state & 1;
        const word* row = choices + step / run * states;
        const size_t from_high = row[state] >> (run - 1 - step % run) & 1;
        state = (state >> 1) + from_high * half;
    }
}

} // namespace

viterbi::viterbi(unsigned constraint_length, const std::vector<unsigned>& generators)
    : d_outputs(generators.size())
{
    require(constraint_length == 7, "the constraint length must be 7");
    require(!generators.empty(), "a code needs a generator");
    for (const unsigned generator : generators) {
        // Then the four branches of a butterfly differ only in sign.
        require(generator >> (constraint_length - 1) == 1 && generator & 1,
                "a generator must tap the newest and the oldest bit");
        for (unsigned state = 0; state < half; state++) {
            unsigned parity = 0;
            for (unsigned age = 1; age < constraint_length; age++)
                parity ^= state >> (age - 1) & generator >> (constraint_length - 1 - age) & 1;
            d_signs.push_back(parity ? -1 : 1);
        }
    }
}

void viterbi::decode(const int16_t* soft, size_t bit_count, ends kind, uint8_t* bits) const
{
    if (bit_count == 0)
        return;
    const size_t margin = kind == ends::tail_biting ? settling : 0;
    const size_t steps = bit_count + 2 * margin;
    metrics paths{};
    std::vector<int16_t> wrapped;
    if (margin) {
        for (size_t step = 0; step < steps; step++) {
            const int16_t* values =
                soft + (step + (bit_count - 1) * margin) % bit_count * d_outputs;
            wrapped.insert(wrapped.end(), values, values + d_outputs);
        }
        soft = wrapped.data();
    } else {
        std::fill(paths.begin() + 1, paths.end(), impossible);
    }

    std::vector<word> choices((steps + run - 1) / run * states);
    extend_all_paths(soft, d_signs, steps, paths, choices.data());

    unsigned state = 0;
    if (kind != ends::terminated)
        state = std::max_element(paths.begin(), paths.begin() + states) - paths.begin();
    std::vector<uint8_t> path(steps);
    trace_back(choices.data(), steps, state, path.data());
    std::copy_n(&path[margin], bit_count, bits);
}

std::vector<uint8_t> viterbi::decode(const std::vector<float>& soft, ends kind) const
{
    std::vector<float> sizes(soft.size());
    std::transform(soft.begin(), soft.end(), sizes.begin(), [](float x) { return std::abs(x); });
    const float scale = largest_branch / d_outputs / greatest(sizes.data(), sizes.size());
    std::vector<int16_t> whole(soft.size());
    if (std::isnormal(scale))
        std::transform(soft.begin(), soft.end(), whole.begin(), [&](float x) { return x * scale; });
    std::vector<uint8_t> bits(soft.size() / d_outputs);
    decode(whole.data(), bits.size(), kind, bits.data());
    return bits;
}

} // namespace gr::rfsei
