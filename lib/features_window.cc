// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/features.h>
#include <gnuradio/rfsei/lanes.h>

#include <volk/volk.h>

#include <algorithm>
#include <numeric>

namespace gr::rfsei::features
{
namespace
{

constexpr size_t quantile_samples = 2048;
constexpr double preamble_s = 16e-6; // WiFi's training fields

// In seconds or hertz, so that a standard's timing falls in one place at any sample rate.
using axis = std::array<double, points>;

template <typename Place> axis make_axis(Place place)
{
    axis places;
    for (size_t point = 0; point < points; point++)
        places[point] = place(point + 1.0);
    return places;
}

axis logarithmic(double low, double high)
{
    axis places =
        make_axis([&](double n) { return low * std::pow(high / low, (n - 1) / (points - 1)); });
    places.back() = high;
    return places;
}

const axis all_lags = logarithmic(0.1e-6, 1e-3), all_cycles = logarithmic(3e3, 30e6);
// WiFi's training periods and symbol lengths.
const axis wifi_lags = make_axis([](double n) { return 0.2e-6 * n; });
// Cells' symbol lengths, and the echoes that pilot combs give.
const axis cellular_lags = make_axis([](double n) { return n / 15e3 / 72; });
// Those of BLE, Barker codes and WiFi's OFDM.
const axis symbol_rates = make_axis([](double n) { return 31.25e3 * n; });

// Gives the greatest power from each point to the next. `per_unit` of them make a second or a
// hertz.
RFSEI_VECTORISED void
read_pooled(const std::vector<float>& powers, const axis& places, double per_unit, row& out)
{
    size_t stop = powers.size();
    for (size_t point = points; point--;) {
        const size_t start = std::min<double>(places[point] * per_unit + 0.5, powers.size());
        const size_t count = std::max<size_t>(stop - start, start < powers.size());
        out[point] = greatest(powers.data() + start, count);
        stop = start;
    }
}

// Gives the greater of the two powers beside each point.
void read_sampled(const std::vector<float>& powers, const axis& places, double per_unit, row& out)
{
    for (size_t point = 0; point < points; point++) {
        const size_t below = std::min<double>(places[point] * per_unit, powers.size());
        out[point] = below + 1 < powers.size() ? std::max(powers[below], powers[below + 1]) : 0;
    }
}

// From the lowest frequency up.
template <typename Pool>
RFSEI_INLINED void pool_spectrum(const std::vector<float>& powers, float scale, row& out, Pool pool)
{
    const size_t group = powers.size() / points;
    for (size_t point = 0; point < points; point++)
        out[(point + points / 2) % points] = pool(&powers[point * group], group);
    take_decades(out, scale);
}

// Returns the autocorrelation's squared magnitude, from lag 0 up, relative to lag 0.
RFSEI_INLINED std::vector<float> lag_powers(const std::vector<float>& powers)
{
    const size_t size = powers.size();
    const std::vector<sample> bins(powers.begin(), powers.end());
    const sample* lags = spectrum(series::of(bins), size);
    std::vector<float> result(size / 2 + 1);
    volk_32fc_magnitude_squared_32f(result.data(), lags, result.size());
    volk_32f_s32f_multiply_32f(result.data(), result.data(), 1 / result[0], result.size());
    return result;
}

RFSEI_VECTORISED void describe_spectrum(series window, double rate, window_rows& rows)
{
    const size_t size = transform_size(window.size);
    const float scale = 1.0f / window.size;
    const auto powers = power_spectrum(window, size), lags = lag_powers(powers);
    pool_spectrum(powers, scale * points / size, rows.spectrum, [](const float* bins, size_t n) {
        return std::reduce(bins, bins + n);
    });
    pool_spectrum(powers, scale, rows.spectrum_peaks, greatest);
    std::vector<sample> squares(window.size);
    volk_32fc_x2_multiply_32fc(squares.data(), window.data, window.data, window.size);
    pool_spectrum(
        power_spectrum(series::of(squares), size), scale, rows.squared_spectrum, greatest);

    read_pooled(lags, all_lags, rate, rows.lags);
    read_sampled(lags, wifi_lags, rate, rows.wifi_lags);
    read_sampled(lags, cellular_lags, rate, rows.cellular_lags);
    const series head = window.first(whole_samples(preamble_s * rate));
    const auto head_lags = lag_powers(power_spectrum(head, transform_size(2 * head.size)));
    read_sampled(head_lags, wifi_lags, rate, rows.preamble_lags);
    for (row* each : {&rows.lags, &rows.wifi_lags, &rows.cellular_lags, &rows.preamble_lags})
        for (float& value : *each)
            value = std::sqrt(std::sqrt(value));
}

// `changes` have no mean, and come from a window of that length.
RFSEI_VECTORISED void describe_cycles(
    const std::vector<sample>& changes, size_t length, double rate, row& all, row& rates)
{
    const size_t size = transform_size(length);
    auto powers = power_spectrum(series::of(changes), size);
    powers[0] = 0;
    for (size_t bin = 1; bin < size / 2; bin++)
        powers[bin] += powers[size - bin];
    powers.resize(size / 2);
    read_pooled(powers, all_cycles, size / rate, all);
    read_sampled(powers, symbol_rates, size / rate, rates);
    take_decades(all, 1.0f / length);
    take_decades(rates, 1.0f / length);
}

RFSEI_VECTORISED void describe_envelope(series window, double rate, window_rows& rows)
{
    std::vector<sample> changes(window.size);
    for (size_t n = 0; n < window.size; n++)
        changes[n] = std::norm(window.data[n]) - 1;
    describe_cycles(changes, window.size, rate, rows.envelope_cycles, rows.envelope_symbol_rates);

    const size_t stride = 1 + window.size / quantile_samples;
    std::vector<float> powers((window.size + stride - 1) / stride);
    for (size_t i = 0; i < powers.size(); i++)
        powers[i] = std::norm(window.data[i * stride]);
    quantiles(powers, points, rows.amplitudes.data());
    for (float& value : rows.amplitudes)
        value = std::sqrt(value);
}

// Of the phase, over about half a symbol.
RFSEI_VECTORISED void describe_turns(series window, double rate, double fill, window_rows& rows)
{
    const size_t delay =
        std::min<size_t>(std::max(std::nearbyint(0.5 / fill), 1.0), window.size - 1);
    std::vector<sample> turns(window.size - delay);
    volk_32fc_x2_multiply_conjugate_32fc(
        turns.data(), window.data + delay, window.data, turns.size());
    const sample mean = std::reduce(turns.begin(), turns.end()) / float(turns.size());

    const size_t stride = 1 + window.size / quantile_samples;
    std::vector<sample> centred((turns.size() + stride - 1) / stride);
    for (size_t i = 0; i < centred.size(); i++)
        centred[i] = turns[i * stride] * std::conj(mean);
    std::vector<float> angles(centred.size());
    volk_32fc_s32f_atan2_32f(angles.data(), centred.data(), 1, angles.size());
    quantiles(angles, points, rows.frequencies.data());
    for (float& value : rows.frequencies)
        value = std::asinh(value * float(rate / std::max<size_t>(delay, 1) / 2e6));

    for (sample& turn : turns)
        turn -= mean;
    describe_cycles(turns, window.size, rate, rows.turn_cycles, rows.turn_symbol_rates);
}

} // namespace

void describe_window(series samples, double rate, double fill, window_rows& rows)
{
    const double power = energy(samples.data, samples.size) / samples.size;
    const float gain = power ? 1 / std::sqrt(power) : 1;
    std::vector<sample> scaled(samples.data, samples.data + samples.size);
    for (sample& value : scaled)
        value *= gain;
    const series window = series::of(scaled);
    describe_spectrum(window, rate, rows);
    describe_envelope(window, rate, rows);
    describe_turns(window, rate, fill, rows);
}

} // namespace gr::rfsei::features
