// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/wiener.h>

#include <algorithm>
#include <numeric>

namespace gr::rfsei
{
namespace
{

// The least noise assumed, as a share of the power, which keeps the filter well conditioned.
constexpr double cleanest = 1e-4;
constexpr int64_t longest_span = 1024;  // subframes
constexpr size_t frequency_steps = 200; // either way

size_t largest(const std::vector<float>& values)
{
    return std::max_element(values.begin(), values.end()) - values.begin();
}

} // namespace

gain_smoother::gain_smoother(const matrix& steering, const matrix& target)
    : d_matching(steering.adjoint()),
      d_both(steering.rows(), steering.columns() + target.columns()),
      d_length(steering.mean_power() * steering.columns())
{
    require(steering.size() && target.rows() == steering.rows(),
            "the steering must have rows, and as many as the target");
    for (size_t row = 0; row < steering.rows(); row++)
        std::copy_n(target[row],
                    target.columns(),
                    std::copy_n(steering[row], steering.columns(), d_both[row]));
}

std::vector<float> gain_smoother::profile(const matrix& rows) const
{
    return product_powers(rows, d_matching);
}

gains gain_smoother::smooth(const gains& observed) const
{
    const size_t size = d_matching.rows(), wanted = d_both.columns() - size;
    const double total = observed.values.mean_power(), noise = observed.noise;
    auto excess = profile(observed.values);
    for (float& power : excess) // as a share of the total
        power = std::max(0.0, (power / (observed.values.rows() * d_length) - noise) / total);
    const double most = excess[largest(excess)];
    if (!(most > 0))
        return {matrix(observed.values.rows(), wanted), 0};

    // Squaring favours the true rows over their side lobes and the noise's ripple.
    const double squares = std::inner_product(excess.begin(), excess.end(), excess.begin(), 0.0);
    const float scale = std::max(size * (1 - noise / total), most) / (d_length * squares);
    matrix both = matrix(size,
                         excess.size(),
                         [&](size_t i, size_t k) {
                             return d_matching[i][k] * (scale * excess[k] * excess[k]);
                         }) *
                  d_both;
    for (size_t i = 0; i < size; i++)
        both[i][i] += std::max(noise / total, cleanest);
    eliminate(both);
    const matrix filter(size, wanted, [&](size_t i, size_t k) { return both[i][size + k]; });
    return {observed.values * filter, noise * filter.mean_power() * size};
}

delay_filter::delay_filter(const matrix& projection, const matrix& steering, const matrix& target)
    : d_projection(projection), d_smoother(steering * projection, target)
{
    require(projection.rows() > projection.columns(), "the projection must leave a dimension out");
}

size_t delay_filter::strongest_path(const matrix& observed) const
{
    return largest(d_smoother.profile(observed * d_projection));
}

gains delay_filter::smooth(const matrix& observed) const
{
    const size_t count = d_projection.rows(), rank = d_projection.columns();
    gains kept{observed * d_projection, 0};
    const double rest = count * observed.mean_power() - rank * kept.values.mean_power();
    kept.noise = std::max(rest, 0.0) / (count - rank);
    return d_smoother.smooth(kept);
}

matrix smooth_over_time(const gains& observed, const std::vector<int64_t>& subframes)
{
    require(!subframes.empty() && std::is_sorted(subframes.begin(), subframes.end()) &&
                uint64_t(subframes.back()) - subframes[0] < longest_span,
            "the subframes must rise, by less than 1024 in all");
    const size_t count = 2 * (subframes.back() - subframes[0] + 1);
    std::vector<sample> roots(count, 1);
    rotate(std::vector(roots).data(), count, 1.0 / count, roots.data());
    const matrix dopplers(count, subframes.size(), [&](uint32_t shift, size_t i) {
        return roots[shift * uint32_t(subframes[i] - subframes[0]) % uint32_t(count)];
    });
    const gain_smoother smoother(dopplers, dopplers);
    return smoother.smooth({observed.values.transposed(), observed.noise}).values.transposed();
}

double residual_frequency(const matrix& rows, const std::vector<double>& times, double reach)
{
    const double step = reach / frequency_steps;
    matrix turning(times.size(), 2 * frequency_steps + 1);
    for (size_t i = 0; i < times.size(); i++) {
        const std::vector lowest(turning.columns(), phasor(reach * times[i]));
        rotate(lowest.data(), lowest.size(), -step * times[i], turning[i]);
    }
    return largest(product_powers(rows, turning)) * step - reach;
}

} // namespace gr::rfsei
