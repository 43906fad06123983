// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/rarity.h>

#include <algorithm>
#include <cmath>

namespace gr::rfsei::detector
{
namespace
{

// Under our window, this many neighbouring bins are worth at least one independent one.
constexpr double bin_correlation = 16. / 11;

} // namespace

rarity::rarity(double chance)
{
    require(chance > 1e-200 && chance < 1, "a chance must lie between 0 and 1");
    // Newton's method on the tail's logarithm, which is concave, so it closes in from above.
    double x = std::sqrt(-std::log(chance));
    for (double step = 1; step > 1e-9; x -= step) {
        const double tail = std::erfc(x) / 2;
        step = std::log(chance / tail) * tail * std::exp(x * x) * std::sqrt(M_PI);
    }
    d_deviations = x * M_SQRT2;
}

double rarity::limit(double frames, double bins) const
{
    const double looks = frames * std::max(bins / bin_correlation, 1.0);
    // Wilson and Hilferty: the cube root of a gamma variable is nearly normal.
    const double root = std::max(1 - 1 / (9 * looks) + d_deviations / (3 * std::sqrt(looks)), 0.1);
    return root * root * root;
}

} // namespace gr::rfsei::detector
