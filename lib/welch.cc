// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/welch.h>

namespace gr::rfsei
{

std::vector<double> welch(const sample* samples, size_t size, size_t spacing, size_t count)
{
    lane_fft transform(size);
    // The window's mean square is 3/8. Scaling it by the count keeps the sums in single precision.
    std::vector<sample> window(size);
    for (size_t n = 0; n < size; n++)
        window[n] = (1 - std::cos(float(2 * M_PI * n / size))) / std::sqrt(1.5f * size * count);
    const size_t length = (count - 1) * spacing + size;
    std::vector<reals> sums(size);
    for (size_t first = 0; first < count; first += lanes) {
        auto starts = spaced(first, spacing);
        std::fill(starts.begin() + std::min(count - first, lanes), starts.end(), length); // silence
        transform.load(samples, length, starts, window);
        transform.execute();
        add_powers(transform.out(), size, sums.data());
    }
    std::vector<double> spectrum(size);
    for (size_t bin = 0; bin < size; bin++)
        for (size_t lane = 0; lane < lanes; lane++)
            spectrum[(bin + size / 2) % size] += sums[bin].value[lane];
    return spectrum;
}

} // namespace gr::rfsei
