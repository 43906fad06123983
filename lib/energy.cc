// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr size_t block = 2048; // values, over which single precision loses nothing that matters

template <typename Sum>
[[gnu::always_inline]] inline double squares(const float* parts, size_t count)
{
    std::array<Sum, 32> sums{};
    size_t first = 0;
    for (; first + sums.size() <= count; first += sums.size())
        for (size_t lane = 0; lane < sums.size(); lane++)
            sums[lane] += Sum(parts[first + lane]) * parts[first + lane];
    for (size_t lane = 0; first + lane < count; lane++)
        sums[lane] += Sum(parts[first + lane]) * parts[first + lane];
    for (size_t half = sums.size() / 2; half >= 4; half /= 2)
        for (size_t lane = 0; lane < half; lane++)
            sums[lane] += sums[lane + half];
    return std::accumulate(sums.begin(), sums.begin() + 4, 0.0);
}

} // namespace

RFSEI_VECTORISED double energy(const sample* samples, size_t count)
{
    const auto* parts = reinterpret_cast<const float*>(samples);
    double total = 0;
    for (size_t first = 0; first < 2 * count; first += block) {
        const size_t some = std::min(block, 2 * count - first);
        const double quick = squares<float>(parts + first, some);
        total += quick > 1e-28 && quick < 1e38 ? quick : squares<double>(parts + first, some);
    }
    return total;
}

} // namespace gr::rfsei
