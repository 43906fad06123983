// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/products.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/wifi_demodulator.h>

#include <algorithm>

// Phases are in turns, and slopes in turns from one subcarrier to the next.
namespace gr::rfsei::wifi
{
namespace
{

constexpr int middle = carriers / 2, period = carriers + guard;
constexpr int early = 4; // windows open inside the guard, for paths that precede the strongest
constexpr size_t long_symbols = 2;
constexpr double tiny = 1e-20, radian = 1 / (2 * M_PI);

// What a symbol may add: an oscillator's phase noise and drift, and a 40 ppm clock.
constexpr double phase_noise = 0.02 * radian, phase_drift = 0.002 * radian;
constexpr double clock_error = 40e-6 * period / carriers;

// Takes the channel's phase out of eight symbols, and then each one's own phase and slope.
RFSEI_VECTORISED void turn_back(values* bins,
                                const spectrum& undo,
                                const per_lane<double>& phases,
                                const per_lane<double>& slopes)
{
    const values first = phasors([&](size_t lane) { return slopes[lane] * middle - phases[lane]; });
    const values step = phasors([&](size_t lane) { return -slopes[lane]; });
    values turn = {first.real, first.imag};
    for (int k = 0; k < carriers; k++, turn = turn * step)
        bins[k] = bins[k] * undo[k] * turn;
}

double refine_frequency(const sample* samples, size_t count, ptrdiff_t start, double frequency)
{
    require(std::isfinite(frequency), "the frequency must be finite");
    require(start > -(1ll << 40) && start < 1ll << 40, "the start is far outside the samples");
    const ptrdiff_t first = std::max<ptrdiff_t>(start - guard - early, 0);
    const ptrdiff_t last = std::min<ptrdiff_t>(start + carriers - early, count - carriers);
    const sample turn =
        first < last ? dot(samples + first + carriers, samples + first, last - first) : 0;
    const double error = std::arg(turn * phasor(-frequency * carriers)) * radian;
    return std::isfinite(error) ? frequency + error / carriers : frequency;
}

} // namespace

void demodulator::tracker::advance(double steps)
{
    angle += steps * rate;
    variance += steps * (2 * covariance + steps * rate_variance + step_variance);
    covariance += steps * rate_variance;
    rate_variance += steps * drift_variance;
}

double demodulator::tracker::correct(double error, double error_variance)
{
    const double weight = 1 / (variance + error_variance);
    const double gain = variance * weight, rate_gain = covariance * weight;
    angle += gain * error;
    rate += rate_gain * error;
    rate_variance -= rate_gain * covariance;
    covariance *= 1 - gain;
    variance *= 1 - gain;
    return gain * error;
}

demodulator::demodulator(const known_symbols& known,
                         const sample* samples,
                         size_t count,
                         ptrdiff_t start,
                         double frequency)
    : d_known(known), d_samples(samples), d_count(count), d_start(start),
      d_frequency(refine_frequency(samples, count, start, frequency)), d_window(carriers)
{
    spectrum level;
    level.fill(1.0f / carriers);
    rotate(level.data(), carriers, 0.5 - d_frequency, d_window.data()); // 0.5 centres the spectrum
    transform();
    spectrum trainings[long_symbols];
    unpack(d_batch.out(), 2 * carriers, long_symbols, 2 * carriers, trainings);
    const sample back = phasor(-d_frequency * carriers);
    for (sample& value : trainings[1])
        value *= back;
    d_channel = estimate_channel(known.long_training, trainings[0], trainings[1]);

    d_pilot_power = d_leverage = tiny;
    for (const int k : known.pilot_carriers) {
        d_pilot_power += std::pow(d_channel.gains.at(k), 2);
        d_leverage += std::pow(d_channel.gains[k] * (k - middle), 2);
    }
    const double noise = d_channel.noise + 1e-3 * d_channel.power + tiny;
    d_angle_noise = noise / 2 * radian * radian;
    const double rate_variance = 4 * d_angle_noise / (d_channel.power + noise) / carriers;
    d_phase = {rate_variance, phase_noise * phase_noise, phase_drift * phase_drift};
    d_slope = {clock_error * clock_error, clock_error * clock_error, 0};
    equalise();
}

const spectrum* demodulator::symbols(size_t count)
{
    d_symbols.reserve(long_symbols + count + lanes - 1);
    while (d_symbols.size() < long_symbols + count) {
        d_slip = std::fmin(std::fmax(std::round(d_slope.angle * carriers), -middle), middle);
        transform();
        equalise();
    }
    return &d_symbols[long_symbols];
}

void demodulator::transform()
{
    per_lane<ptrdiff_t> starts;
    for (size_t lane = 0, row = d_symbols.size(); lane < lanes; lane++, row++) {
        d_delays[lane] = row < long_symbols ? row * carriers : row * period - guard - d_slip;
        starts[lane] = d_start - early + d_delays[lane];
    }
    d_batch.load(d_samples, d_count, starts, d_window);
    d_batch.execute();
}

void demodulator::equalise()
{
    const size_t first = d_symbols.size();
    per_lane<double> phases{}, slopes{};
    for (size_t lane = first ? 0 : long_symbols; lane < lanes; lane++) {
        const double phase = d_frequency * d_delays[lane], slope = -double(d_slip) / carriers;
        follow_pilots(lane, first + lane - long_symbols, phase, slope);
        phases[lane] = phase + d_phase.angle;
        slopes[lane] = slope + d_slope.angle;
    }
    turn_back(d_batch.out(), d_channel.undo, phases, slopes);
    d_symbols.resize(first + lanes);
    unpack(d_batch.out(), 2 * carriers, lanes, 2 * carriers, &d_symbols[first]);
}

// The phase and the slope are what the symbol's window adds.
void demodulator::follow_pilots(size_t lane, size_t symbol, double phase, double slope)
{
    // The channel was measured midway between the long symbols.
    const double steps = symbol ? 1 : (1.5 * carriers + guard) / period;
    d_phase.advance(steps);
    d_slope.advance(steps);
    const float polarity = d_known.polarities[symbol % d_known.polarities.size()];
    sample sum = 0, moment = 0;
    for (size_t i = 0; i < known_symbols::pilot_count; i++) {
        const int k = d_known.pilot_carriers[i];
        const sample received(d_batch.out()[k].real[lane], d_batch.out()[k].imag[lane]);
        const double turned = phase + d_phase.angle + (slope + d_slope.angle) * (k - middle);
        const sample pilot = received * d_channel.undo[k] * phasor(-turned) *
                             (d_known.pilots[i] * polarity * d_channel.gains[k]);
        sum += pilot;
        moment += pilot * float(k - middle);
    }
    const double turn = d_phase.correct(std::arg(sum) * radian, d_angle_noise / d_pilot_power);
    d_slope.correct((moment * phasor(-turn)).imag() * radian / d_leverage,
                    d_angle_noise / d_leverage);
}

} // namespace gr::rfsei::wifi
