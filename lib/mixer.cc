// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/mixer.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

constexpr size_t longest_ramp = 256;

RFSEI_FUSED void
mix_run(const sample* in, size_t count, sample dc, const values* ramp, sample phase, sample* out)
{
    floats offset, swapped;
    shuffle<0, 1, 0, 1, 0, 1, 0, 1>(floats{dc.real(), dc.imag()}, floats{}, offset);
    size_t n = 0;
    for (; n + vector_samples <= count; n += vector_samples, ramp++) {
        const values turn = *ramp * phase;
        const floats next = *reinterpret_cast<const unaligned_floats*>(in + n) - offset;
        shuffle<1, 0, 3, 2, 5, 4, 7, 6>(next, next, swapped);
        *reinterpret_cast<unaligned_floats*>(out + n) =
            next * turn.real + swapped * floats{-1, 1, -1, 1, -1, 1, -1, 1} * turn.imag;
    }
    for (size_t lane = 0; n < count; n++, lane += 2)
        out[n] = (in[n] - dc) * sample(ramp->real[lane], ramp->imag[lane]) * phase;
}

} // namespace

std::vector<sample> phase_ramp(double frequency, size_t count)
{
    std::vector<sample> ramp(count);
    const auto step = std::polar(1.0, 2 * M_PI * frequency);
    std::complex<double> value = 1;
    for (auto& entry : ramp) {
        entry = sample(value);
        value *= step;
    }
    return ramp;
}

mixer::mixer(double frequency, size_t most_samples)
    : d_frequency(frequency), d_ramp(std::min(most_samples, longest_ramp - 1) / vector_samples + 1)
{
    const auto ramp = phase_ramp(frequency, d_ramp.size() * vector_samples);
    for (size_t place = 0; place < 2 * ramp.size(); place++) {
        d_ramp[place / lanes].real[place % lanes] = ramp[place / 2].real();
        d_ramp[place / lanes].imag[place % lanes] = ramp[place / 2].imag();
    }
}

void mixer::mix(const sample* in, size_t first, size_t count, sample dc, sample* out) const
{
    const size_t run = d_ramp.size() * vector_samples;
    for (size_t done = 0; done < count; done += run) {
        const sample phase = phasor(d_frequency * (first + done));
        mix_run(in + done, std::min(run, count - done), dc, d_ramp.data(), phase, out + done);
    }
}

} // namespace gr::rfsei
