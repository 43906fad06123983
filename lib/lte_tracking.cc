// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/interference.h>
#include <gnuradio/rfsei/lte_sync.h>

#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr double rate = 1.92e6;
constexpr int fft_size = 128, width = 72;
constexpr size_t symbols = 4;
constexpr double frequency_reach_hz = 2000; // the pilots' pattern almost repeats at twice this

// Delays are in steps of half a sample, either way. Pilots three subcarriers apart repeat after 86.
constexpr int steps_per_sample = 2, reach = 40, first_reach = 10;
constexpr size_t delays = 2 * reach + 1;

constexpr double drift_step = 4e-6;
constexpr int drift_reach = 30;
constexpr double shortest_drift = 0.008 * rate;
constexpr double drift_penalty = 100; // 1% of the match for 100 ppm, which only breaks ties

// Returns what undoes each delay, in each column. The columns skip 0 Hz.
const matrix& steering()
{
    static const matrix table(width, delays, [](int column, int delay) {
        const int subcarrier = column - width / 2 + (column >= width / 2);
        return phasor(double(subcarrier * (delay - reach)) / (steps_per_sample * fft_size));
    });
    return table;
}

// Returns a port's impulse responses[symbol][subframe][delay].
std::vector<matrix>
impulse_responses(const pilots& port, const matrix& grid, const std::vector<int64_t>& subframes)
{
    const matrix observed = port.observe(grid, subframes);
    const size_t count = port.places.size() / symbols;
    std::vector<matrix> responses;
    for (size_t first = 0; responses.size() < symbols; first += count) {
        matrix own(count, delays);
        for (size_t i = 0; i < count; i++)
            std::copy_n(steering()[port.places[first + i] % width], delays, own[i]);
        const auto gain = [&](size_t row, size_t i) { return observed[row][first + i]; };
        responses.push_back(matrix(subframes.size(), count, gain) * own);
    }
    return responses;
}

RFSEI_FUSED void add_slot(const sample* a, const sample* b, size_t count, float* __restrict powers)
{
    for (size_t i = 0; i < count; i++)
        powers[i] += std::norm(a[i] + b[i]);
}

// Returns the column of a delay, in samples, that is within `margin` columns of neither end.
size_t nearest(double delay, int margin = 0)
{
    const double column = delay * steps_per_sample + reach + 0.5;
    return column > margin ? std::min<double>(column, 2 * reach - margin) : margin;
}

// Finds the strongest line through profiles[time][delay].
timing_errors strongest_line(const std::vector<float>& profiles, const std::vector<double>& times)
{
    const int drifts = times.back() - times[0] > shortest_drift ? drift_reach : 0;
    timing_errors best{};
    float most = 0;
    for (int step = -drifts; step <= drifts; step++) {
        const double drift = step * drift_step;
        float totals[2 * first_reach + 1] = {};
        for (size_t row = 0; row < times.size(); row++) {
            const float* around =
                &profiles[row * delays + nearest(drift * times[row], first_reach)];
            for (int i = -first_reach; i <= first_reach; i++)
                totals[first_reach + i] += around[i];
        }
        const float* top = std::max_element(totals, std::end(totals));
        if (const float total = *top * (1 - drift_penalty * std::abs(drift)); total > most) {
            most = total;
            best = {double(top - totals - first_reach) / steps_per_sample, drift, 0};
        }
    }
    return best;
}

} // namespace

timing_errors track_pilots(const std::vector<const pilots*>& ports,
                           matrix grid,
                           const std::vector<int64_t>& subframes,
                           const std::vector<std::vector<double>>& times)
{
    const size_t count = subframes.size();
    require(count && grid.columns() == width && times.size() == count,
            "the grid must have 72 columns, and each subframe a time");
    std::vector<double> middles;
    for (const auto& own : times)
        middles.push_back(std::reduce(own.begin(), own.end()) / symbols);
    turn_down_pulses(grid, 0.75);
    std::vector<std::vector<matrix>> responses;
    std::vector<float> profiles(count * delays);
    for (const pilots* port : ports) {
        require(port, "each port must have pilots");
        const auto& own = responses.emplace_back(impulse_responses(*port, grid, subframes));
        // The frequency is not known well enough yet to add more than one slot's symbols in phase.
        for (size_t symbol = 0; symbol < symbols; symbol += 2)
            add_slot(own[symbol].data(), own[symbol + 1].data(), profiles.size(), profiles.data());
    }
    timing_errors errors = strongest_line(profiles, middles);
    const matrix strongest(ports.size() * count, symbols, [&](size_t row, size_t symbol) {
        const double delay = errors.delay + errors.drift * middles[row % count];
        return responses[row / count][symbol][row % count][nearest(delay)];
    });
    errors.frequency_hz = rate * residual_frequency(strongest, times[0], frequency_reach_hz / rate);
    return errors;
}

} // namespace gr::rfsei
