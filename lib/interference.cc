// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/interference.h>
#include <gnuradio/rfsei/lane_fft.h>

namespace gr::rfsei
{
namespace
{

constexpr float tone = 12; // times the passband's upper quartile
constexpr float pulse = 3; // times the usual power of a symbol

// A tone is in every block, and the cell's own signals are not. So take each bin's third lowest.
std::vector<float> steady_levels(series samples, size_t size)
{
    lane_fft fft(size);
    std::vector<sample> hann(size);
    for (size_t n = 0; n < size; n++)
        hann[n] = 0.5f - 0.5f * std::cos(float(2 * M_PI * n / (size - 1)));
    per_lane<ptrdiff_t> starts;
    for (size_t lane = 0; lane < lanes; lane++)
        starts[lane] = (samples.size / size - 1) * lane / (lanes - 1) * size;
    fft.load(samples.data, samples.size, starts, hann);
    fft.execute();
    std::vector<float> levels(size);
    for (size_t bin = 0; bin < size; bin++) {
        const reals powers = power(fft.out()[bin]);
        float lowest[3] = {INFINITY, INFINITY, INFINITY};
        for (size_t lane = 0; lane < lanes; lane++) {
            lowest[2] = std::min(lowest[2], std::max(lowest[1], powers.value[lane]));
            lowest[1] = std::min(lowest[1], std::max(lowest[0], powers.value[lane]));
            lowest[0] = std::min(lowest[0], powers.value[lane]);
        }
        levels[bin] = lowest[2];
    }
    return levels;
}

} // namespace

float quantile(std::vector<float> values, double share)
{
    if (values.empty())
        return 0;
    const double place = share * (values.size() - 1);
    const auto above = values.begin() + size_t(std::ceil(place));
    std::nth_element(values.begin(), above, values.end());
    const float below = *std::max_element(values.begin(), above);
    return *above - (std::ceil(place) - place) * (*above - below);
}

std::vector<size_t> find_tones(series samples, size_t size, double passband)
{
    require(size >= 2, "a transform must have two bins");
    std::vector<size_t> tones;
    if (samples.size / size < lanes)
        return tones;
    const auto levels = steady_levels(samples, size);
    std::vector<float> inside;
    for (size_t bin = 0; bin < size; bin++)
        if (2 * std::min(bin, size - bin) < passband * size)
            inside.push_back(levels[bin]);
    const float ceiling = tone * quantile(inside, 0.75);
    for (size_t bin = 0; bin < size; bin++)
        if (levels[bin] > ceiling)
            tones.push_back(bin);
    return tones;
}

void turn_down_pulses(matrix& grid, double share, const std::vector<size_t>& standard)
{
    std::vector<float> energies, usual;
    for (size_t row = 0; row < grid.rows(); row++)
        energies.push_back(energy(grid[row], grid.columns()));
    for (const size_t row : standard)
        usual.push_back(energies.at(row));
    const float ceiling = pulse * quantile(standard.empty() ? energies : usual, share) + 1e-30f;
    for (size_t row = 0; row < grid.rows(); row++)
        for (size_t column = 0; energies[row] > ceiling && column < grid.columns(); column++)
            grid[row][column] *= ceiling / energies[row];
}

} // namespace gr::rfsei
