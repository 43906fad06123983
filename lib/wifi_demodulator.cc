// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/fft.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/wifi_demodulator.h>

#include <algorithm>
#include <cmath>
#include <volk/volk.h>

namespace gr::rfsei
{
namespace
{

using spectrum = wifi_demodulator::spectrum;
constexpr int carriers = wifi_demodulator::carriers, middle = carriers / 2;
constexpr int guard = 16, period = carriers + guard;
constexpr int early = 4; // windows open inside the guard, for paths that precede the strongest
constexpr double slope_per_sample = 2 * M_PI / carriers;
constexpr float tiny = 1e-20f;

// What a symbol may add, in radians: an oscillator's phase noise and drift, and a 40 ppm clock.
constexpr double phase_noise = 0.02, phase_drift = 0.002;
constexpr double clock_error = 40e-6 * period * slope_per_sample;

// A Kalman filter for an angle that grows at a nearly steady rate.
struct tracker {
    double rate_variance, step_variance, drift_variance;
    double angle = 0, rate = 0, variance = 0, covariance = 0;

    void advance(double steps)
    {
        angle += steps * rate;
        variance += steps * (2 * covariance + steps * rate_variance + step_variance);
        covariance += steps * rate_variance;
        rate_variance += steps * drift_variance;
    }

    // Returns the change of the angle.
    double correct(double error, double error_variance)
    {
        const double total = variance + error_variance;
        const double gain = variance / total, rate_gain = covariance / total;
        angle += gain * error;
        rate += rate_gain * error;
        rate_variance -= rate_gain * covariance;
        covariance *= 1 - gain;
        variance *= 1 - gain;
        return gain * error;
    }
};

// The spectrum of any 64 samples, after removing a frequency.
class analyser
{
public:
    analyser(const sample* samples, size_t count, double frequency)
        : d_samples(samples), d_count(count), d_frequency(frequency), d_fft(carriers, fft::forward)
    {
        spectrum level;
        level.fill(1.0f / carriers);
        rotate(level.data(), carriers, 0.5 - frequency, d_ramp.data()); // 0.5 centres the output
    }

    // Returns the spectrum, which is still to be turned back by phase(start).
    const sample* at(ptrdiff_t start)
    {
        d_fft.load(d_samples, d_count, start);
        volk_32fc_x2_multiply_32fc(d_fft.in(), d_fft.in(), d_ramp.data(), carriers);
        d_fft.execute();
        return d_fft.out();
    }

    double phase(ptrdiff_t start) const { return 2 * M_PI * d_frequency * start; }

private:
    const sample* d_samples;
    size_t d_count;
    double d_frequency;
    fft d_fft;
    spectrum d_ramp;
};

sample phasor(double angle)
{
    return std::polar(1.0f, float(angle - 2 * M_PI * std::floor(angle / (2 * M_PI))));
}

// Takes a phase, and a slope of phase across the subcarriers, out of a symbol.
RFSEI_VECTORISED void turn_back(const sample* in, double phase, double slope, sample* out)
{
    constexpr int lanes = 8;
    sample turns[lanes] = {phasor(slope * middle - phase)};
    const sample step = phasor(-slope), stride = phasor(-slope * lanes);
    for (int lane = 1; lane < lanes; lane++)
        turns[lane] = turns[lane - 1] * step;
    for (int first = 0; first < carriers; first += lanes)
        for (int lane = 0; lane < lanes; lane++) {
            out[first + lane] = in[first + lane] * turns[lane];
            turns[lane] *= stride;
        }
}

float smoothness(const spectrum& channel)
{
    sample sum = 0;
    int steps = 0;
    for (int k = 1; k < carriers; k++) {
        const sample step = channel[k] * std::conj(channel[k - 1]);
        if (const float size = std::sqrt(std::norm(step)); size > 0) {
            sum += step / size;
            steps++;
        }
    }
    return steps ? std::abs(sum) / steps : 0;
}

double refine_frequency(const sample* samples, size_t count, ptrdiff_t start, double frequency)
{
    const ptrdiff_t first = std::max<ptrdiff_t>(start - guard - early, 0);
    const ptrdiff_t last = std::min<ptrdiff_t>(start + carriers - early, count - carriers);
    sample turn = 0;
    for (ptrdiff_t i = first; i < last; i++)
        turn += samples[i + carriers] * std::conj(samples[i]);
    const double error = std::arg(turn * phasor(-2 * M_PI * frequency * carriers));
    return std::isfinite(error) ? frequency + error / (2 * M_PI * carriers) : frequency;
}

} // namespace

wifi_demodulator::wifi_demodulator(std::vector<float> training,
                                   std::vector<int> pilot_carriers,
                                   std::vector<float> pilots,
                                   std::vector<float> polarities)
    : d_training(std::move(training)), d_pilot_carriers(std::move(pilot_carriers)),
      d_pilots(std::move(pilots)), d_polarities(std::move(polarities))
{
    require(d_training.size() == carriers, "the training symbol has 64 subcarriers");
    require(d_pilots.size() == d_pilot_carriers.size() && !d_polarities.empty(),
            "each pilot needs a subcarrier, a value and polarities");
    for (const int carrier : d_pilot_carriers)
        require(carrier >= 0 && carrier < carriers, "a pilot lies outside the symbol");
}

// Moves each estimate toward the mean of its neighbours, as far as noise explains their difference.
void wifi_demodulator::smooth(spectrum& channel, float variance) const
{
    constexpr int reach = 2;
    sample step = 0;
    for (int k = 1; k < carriers; k++)
        step += channel[k] * std::conj(channel[k - 1]);
    const double slope = std::arg(step);
    turn_back(channel.data(), 0, slope, channel.data());

    spectrum towards{};
    float explained = 0, difference = tiny;
    for (int k = reach; k < carriers - reach; k++) {
        sample sum = 0;
        float neighbours = 0;
        for (int j = 1; j <= reach; j++) {
            sum += channel[k - j] + channel[k + j];
            neighbours += std::abs(d_training[k - j]) + std::abs(d_training[k + j]);
        }
        if (d_training[k] && neighbours) {
            towards[k] = sum / neighbours - channel[k];
            difference += std::norm(towards[k]);
            explained += variance;
        }
    }
    for (int k = 0; k < carriers; k++)
        channel[k] += std::min(explained / difference, 0.8f) * towards[k];
    turn_back(channel.data(), 0, -slope, channel.data());
}

// Returns the phasors that undo the channel's phase.
spectrum wifi_demodulator::train(const spectrum& first, const spectrum& second, link& result) const
{
    spectrum channel;
    float trained = tiny, power = 0, noise = 0;
    for (int k = 0; k < carriers; k++) {
        channel[k] = (first[k] + second[k]) * (d_training[k] / 2);
        power += std::norm(channel[k]);
        noise += std::norm((first[k] - second[k]) * d_training[k]) / 2;
        trained += std::abs(d_training[k]);
    }
    result.noise = noise / trained;
    result.power = std::max(power - noise / 2, 0.0f) / trained;
    result.smoothness = smoothness(channel);
    smooth(channel, result.noise / 2);
    for (int k = 0; k < carriers; k++) {
        result.gains[k] = std::sqrt(std::norm(channel[k]));
        channel[k] = result.gains[k] > tiny ? std::conj(channel[k]) / result.gains[k] : 1;
    }
    return channel;
}

wifi_demodulator::link wifi_demodulator::demodulate(const sample* samples,
                                                    size_t sample_count,
                                                    ptrdiff_t start,
                                                    double frequency,
                                                    size_t count,
                                                    sample* symbols) const
{
    require(std::isfinite(frequency), "the frequency must be finite");
    require(start > -(1ll << 40) && start < 1ll << 40, "the start is far outside the samples");
    link result;
    result.frequency = refine_frequency(samples, sample_count, start, frequency);
    analyser window(samples, sample_count, result.frequency);
    spectrum first, second;
    start -= early;
    turn_back(window.at(start), window.phase(start), 0, first.data());
    turn_back(window.at(start + carriers), window.phase(start + carriers), 0, second.data());
    const spectrum undo = train(first, second, result);

    const double noise = result.noise + 1e-3 * result.power + tiny;
    double weight = tiny, leverage = tiny;
    for (const int k : d_pilot_carriers) {
        weight += std::pow(result.gains[k], 2);
        leverage += std::pow(result.gains[k] * (k - middle), 2);
    }
    const double rate_variance = 2 * noise / (result.power + noise) / carriers;
    tracker phase{rate_variance, phase_noise * phase_noise, phase_drift * phase_drift};
    tracker slope{clock_error * clock_error, clock_error * clock_error, 0};

    for (size_t n = 0; n < count; n++, symbols += carriers) {
        // The channel was measured midway between the long symbols.
        const double steps = n ? 1 : (1.5 * carriers + guard) / period;
        phase.advance(steps);
        slope.advance(steps);
        const long slip =
            std::lround(std::fmin(std::fmax(slope.angle / slope_per_sample, -32), 32));
        const ptrdiff_t at = start + 2 * carriers + guard + ptrdiff_t(n) * period - slip;
        volk_32fc_x2_multiply_32fc(symbols, window.at(at), undo.data(), carriers);
        const double carrier_phase = window.phase(at), slipped = slip * slope_per_sample;

        sample sum = 0, moment = 0;
        for (size_t i = 0; i < d_pilots.size(); i++) {
            const int k = d_pilot_carriers[i];
            const float sent = d_pilots[i] * d_polarities[n % d_polarities.size()];
            const double turned =
                carrier_phase + phase.angle + (slope.angle - slipped) * (k - middle);
            const sample pilot = symbols[k] * phasor(-turned) * (sent * result.gains[k]);
            sum += pilot;
            moment += pilot * float(k - middle);
        }
        const sample turn = phasor(-phase.correct(std::arg(sum), noise / (2 * weight)));
        slope.correct((moment * turn).imag() / leverage, noise / (2 * leverage));
        turn_back(symbols, carrier_phase + phase.angle, slope.angle - slipped, symbols);
    }
    return result;
}

} // namespace gr::rfsei
