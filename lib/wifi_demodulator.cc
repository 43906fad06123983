// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/lane_fft.h>
#include <gnuradio/rfsei/products.h>
#include <gnuradio/rfsei/resampler.h>
#include <gnuradio/rfsei/wifi_demodulator.h>

#include <algorithm>
#include <numeric>

// Phases are in turns, and slopes in turns from one subcarrier to the next.
namespace gr::rfsei::wifi
{
namespace
{

constexpr int middle = carriers / 2, guard = 16, period = carriers + guard;
constexpr int early = 4; // windows open inside the guard, for paths that precede the strongest
constexpr size_t long_symbols = 2;
constexpr float tiny = 1e-20f;
constexpr double radian = 1 / (2 * M_PI);

// What a symbol may add: an oscillator's phase noise and drift, and a 40 ppm clock.
constexpr double phase_noise = 0.02 * radian, phase_drift = 0.002 * radian;
constexpr double clock_error = 40e-6 * period / carriers;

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
        const double weight = 1 / (variance + error_variance);
        const double gain = variance * weight, rate_gain = covariance * weight;
        angle += gain * error;
        rate += rate_gain * error;
        rate_variance -= rate_gain * covariance;
        covariance *= 1 - gain;
        variance *= 1 - gain;
        return gain * error;
    }
};

sample in_lane(const values& all, size_t lane)
{
    return {all.real[lane], all.imag[lane]};
}

// Takes the channel's phase out of eight symbols, and then each one's own phase and slope.
RFSEI_FUSED void turn_back(values* bins,
                           const spectrum& undo,
                           const per_lane<double>& phases,
                           const per_lane<double>& slopes)
{
    values turn = phasors([&](size_t lane) { return slopes[lane] * middle - phases[lane]; });
    const values step = phasors([&](size_t lane) { return -slopes[lane]; });
    for (int k = 0; k < carriers; k++, turn = turn * step)
        bins[k] = bins[k] * undo[k] * turn;
}

RFSEI_FUSED float smoothness(const spectrum& channel)
{
    spectrum steps{};
    int count = 0;
    for (int k = 1; k < carriers; k++) {
        const sample step = channel[k] * std::conj(channel[k - 1]);
        const float size = std::sqrt(std::norm(step));
        steps[k] = step * (size > 0 ? 1 / size : 0);
        count += size > 0;
    }
    return count
               ? std::sqrt(std::norm(std::accumulate(steps.begin(), steps.end(), sample()))) / count
               : 0;
}

// Moves each estimate toward the mean of its neighbours, as far as noise explains their difference.
// A delay turns the channel from one subcarrier to the next, so the neighbours are turned back.
RFSEI_FUSED void smooth(spectrum& channel, const spectrum_gains& training, float variance)
{
    constexpr int reach = 2;
    const sample step = dot(&channel[1], &channel[0], carriers - 1);
    const sample once = std::norm(step) > 0 ? step / std::abs(step) : 1, twice = once * once;
    spectrum towards{};
    int count = 0;
    for (int k = reach; k < carriers - reach; k++) {
        const sample sum = channel[k - 1] * once + channel[k + 1] * std::conj(once) +
                           channel[k - 2] * twice + channel[k + 2] * std::conj(twice);
        const float neighbours = std::abs(training[k - 1]) + std::abs(training[k + 1]) +
                                 std::abs(training[k - 2]) + std::abs(training[k + 2]);
        const bool is_used = training[k] * neighbours != 0;
        towards[k] = (sum * (1 / std::max(neighbours, 1.0f)) - channel[k]) * float(is_used);
        count += is_used;
    }
    const float share =
        std::min<float>(count * variance / (energy(towards.data(), carriers) + tiny), 0.8f);
    for (int k = 0; k < carriers; k++)
        channel[k] += share * towards[k];
}

double refine_frequency(const sample* samples, size_t count, ptrdiff_t start, double frequency)
{
    const ptrdiff_t first = std::max<ptrdiff_t>(start - guard - early, 0);
    const ptrdiff_t last = std::min<ptrdiff_t>(start + carriers - early, count - carriers);
    const sample turn =
        first < last ? dot(samples + first + carriers, samples + first, last - first) : 0;
    const double error = std::arg(turn * phasor(-frequency * carriers)) * radian;
    return std::isfinite(error) ? frequency + error / carriers : frequency;
}

} // namespace

// Follows the pilots' phase, and the slope that a clock's error gives them.
class demodulator::follower
{
public:
    follower(const demodulator& standard, const link& trained, const spectrum& undo)
        : d_standard(standard)
    {
        for (size_t i = 0; i < pilot_count; i++) {
            const int k = standard.d_pilot_carriers[i];
            d_weights[i] = undo[k] * (standard.d_pilots[i] * trained.gains[k]);
            d_power += std::pow(trained.gains[k], 2);
            d_leverage += std::pow(trained.gains[k] * (k - middle), 2);
        }
        const double noise = trained.noise + 1e-3 * trained.power + tiny;
        d_noise = noise / 2 * radian * radian;
        d_phase = {4 * d_noise / (trained.power + noise) / carriers,
                   phase_noise * phase_noise,
                   phase_drift * phase_drift};
    }

    // The whole samples by which the symbols have come early.
    long slip() const
    {
        return std::fmin(std::fmax(std::round(d_slope.angle * carriers), -32), 32);
    }

    // Takes the next symbol, whose window adds that phase and slope. Returns all that it has of
    // each.
    std::pair<double, double> follow(const values* bins, size_t lane, double phase, double slope)
    {
        // The channel was measured midway between the long symbols.
        const double steps = d_symbols ? 1 : (1.5 * carriers + guard) / period;
        d_phase.advance(steps);
        d_slope.advance(steps);
        const float polarity =
            d_standard.d_polarities[d_symbols++ % d_standard.d_polarities.size()];
        sample sum = 0, moment = 0;
        for (size_t i = 0; i < pilot_count; i++) {
            const int k = d_standard.d_pilot_carriers[i];
            const double turned = phase + d_phase.angle + (slope + d_slope.angle) * (k - middle);
            const sample pilot = in_lane(bins[k], lane) * d_weights[i] * phasor(-turned) * polarity;
            sum += pilot;
            moment += pilot * float(k - middle);
        }
        const sample turn = phasor(-d_phase.correct(std::arg(sum) * radian, d_noise / d_power));
        d_slope.correct((moment * turn).imag() * radian / d_leverage, d_noise / d_leverage);
        return {phase + d_phase.angle, slope + d_slope.angle};
    }

private:
    const demodulator& d_standard;
    std::array<sample, pilot_count> d_weights;
    double d_power = tiny, d_leverage = tiny, d_noise;
    size_t d_symbols = 0;
    tracker d_phase{}, d_slope{clock_error * clock_error, clock_error * clock_error, 0};
};

demodulator::demodulator(spectrum_gains training,
                         std::array<int, pilot_count> pilot_carriers,
                         std::array<float, pilot_count> pilots,
                         std::vector<float> polarities)
    : d_training(training), d_pilot_carriers(pilot_carriers), d_pilots(pilots),
      d_polarities(std::move(polarities))
{
    require(!d_polarities.empty(), "the pilots need polarities");
    for (const int carrier : d_pilot_carriers)
        require(carrier >= 0 && carrier < carriers, "a pilot lies outside the symbol");
}

// Returns the phasors that undo the channel's phase.
spectrum demodulator::train(const spectrum& first, const spectrum& second, link& result) const
{
    spectrum channel, difference;
    int trained = 0;
    for (int k = 0; k < carriers; k++) {
        channel[k] = (first[k] + second[k]) * (d_training[k] / 2);
        difference[k] = (first[k] - second[k]) * d_training[k];
        trained += d_training[k] != 0;
    }
    result.noise = energy(difference.data(), carriers) / 2 / trained;
    result.power = std::max(energy(channel.data(), carriers) / trained - result.noise / 2, 0.0);
    result.smoothness = smoothness(channel);
    smooth(channel, d_training, result.noise / 2);
    for (int k = 0; k < carriers; k++) {
        const float gain = result.gains[k] = std::sqrt(std::norm(channel[k]));
        const float scale = 1 / std::max(gain, tiny);
        channel[k] = {gain > tiny ? channel[k].real() * scale : 1, -channel[k].imag() * scale};
    }
    return channel;
}

demodulator::link demodulator::demodulate(const sample* samples,
                                          size_t sample_count,
                                          ptrdiff_t start,
                                          double frequency,
                                          size_t count,
                                          spectrum* symbols) const
{
    require(std::isfinite(frequency), "the frequency must be finite");
    require(start > -(1ll << 40) && start < 1ll << 40, "the start is far outside the samples");
    link result;
    result.frequency = frequency = refine_frequency(samples, sample_count, start, frequency);
    std::vector<sample> window(carriers, 1.0f / carriers);
    rotate(std::vector(window).data(), carriers, 0.5 - frequency, window.data()); // 0.5 centres it

    // The long symbols are the first two rows, and the others follow eight at a time.
    lane_fft rows(carriers);
    per_lane<ptrdiff_t> starts;
    const auto transform = [&](size_t first, long slip) {
        for (size_t lane = 0; lane < lanes; lane++) {
            const ptrdiff_t row = first + lane;
            starts[lane] = start - early + (row < 2 ? row * carriers : row * period - guard - slip);
        }
        rows.load(samples, sample_count, starts, window);
        rows.execute();
    };
    transform(0, 0);
    std::array<spectrum, lanes> batch;
    unpack(rows.out(), 2 * carriers, long_symbols, 2 * carriers, batch.data());
    const sample back = phasor(-frequency * carriers);
    for (sample& value : batch[1])
        value *= back;
    const spectrum undo = train(batch[0], batch[1], result);

    follower pilots(*this, result, undo);
    for (size_t first = 0, stop = long_symbols + count; first < stop; first += lanes) {
        const long slip = pilots.slip();
        if (first)
            transform(first, slip);
        const size_t skipped = first ? 0 : long_symbols, used = std::min(lanes, stop - first);
        per_lane<double> phases{}, slopes{};
        for (size_t lane = skipped; lane < used; lane++)
            std::tie(phases[lane], slopes[lane]) =
                pilots.follow(rows.out(),
                              lane,
                              frequency * (starts[lane] - start + early),
                              -double(slip) / carriers);
        turn_back(rows.out(), undo, phases, slopes);
        unpack(rows.out(), 2 * carriers, used, 2 * carriers, batch.data());
        symbols = std::copy(batch.begin() + skipped, batch.begin() + used, symbols);
    }
    return result;
}

} // namespace gr::rfsei::wifi
