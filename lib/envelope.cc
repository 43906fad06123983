// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/envelope.h>

#include <algorithm>
#include <vector>

namespace gr::rfsei
{

time_on find_time_on(const sample* samples, size_t count, size_t step, double limit, double depth)
{
    require(step >= 1, "a step needs samples");
    const size_t steps = count / step;
    std::vector<double> padded(steps + 3);
    double* powers = &padded[2];
    for (size_t i = 0; i < steps; i++, samples += step) {
        double real = 0, imag = 0;
        for (size_t n = 0; n < step; n++) {
            real += samples[n].real() * samples[n].real();
            imag += samples[n].imag() * samples[n].imag();
        }
        powers[i] = (real + imag) / step;
    }
    const auto envelope = [&](size_t i) {
        return (padded[i] + padded[i + 1] + padded[i + 2] + padded[i + 3]) / 4;
    };

    double sum = 0, above = 0;
    for (size_t i = 0; i < steps; i++)
        if (envelope(i) > limit) {
            sum += envelope(i);
            above++;
        }
    // Beside a strong signal, a stray peak of noise is not its edge.
    limit = std::max(limit, sum / std::max(above, 1.0) / depth);
    time_on on;
    for (size_t i = 0; i < steps; i++)
        if (envelope(i) > limit) {
            on.first = on.count++ ? on.first : i;
            on.last = i;
            on.power += powers[i];
        }
    on.power /= std::max<size_t>(on.count, 1);
    return on;
}

} // namespace gr::rfsei
