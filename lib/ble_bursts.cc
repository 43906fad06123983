// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/ble_sync.h>
#include <gnuradio/rfsei/peaks.h>
#include <gnuradio/rfsei/products.h>

#include <array>
#include <numeric>
#include <tuple>

// Locks to packets whose address is unknown, from where their power rises and from their preamble.
namespace gr::rfsei::ble
{
namespace
{

constexpr size_t block = padding; // samples whose power is summed
constexpr double above_floor = 6;
constexpr double faintest = 1e-4; // of the strongest block
// The most for mean(power^2) / mean(power)^2, which is 1 for GFSK and 2 for noise.
constexpr double steady = 1.45;
// In symbols.
constexpr size_t lead_in = 48; // from a block before the rise, within which the preamble starts
constexpr size_t acquisition = 160; // give the clock and the carrier
constexpr size_t measured = 64;     // give the amplitude and the noise

constexpr float preamble_turn = 0.75f; // the sine of an alternating symbol's turn
constexpr float least_coded_peak = 0.25f;
constexpr float turn_error = 0.06f; // radians per symbol

float size_of(sample value)
{
    return std::sqrt(std::norm(value));
}

std::optional<lock> lock_on_coded(const baseband& band, const phy& mode, burst during)
{
    const size_t count = std::min(std::min(during.stop, band.turns.size()) - during.start,
                                  oversampling * (lead_in + mode.preamble_symbols()));
    // The preamble repeats, and is its own negative half a period later, so neighbouring peaks are
    // nearly as high.
    const auto lags = best_lags(mode.preamble_turns,
                                &band.turns[during.start],
                                count,
                                least_coded_peak,
                                3 * oversampling,
                                4);
    std::optional<lock> best;
    for (const size_t lag : lags)
        if (auto found = lock_on(band, mode, during.start + lag);
            found && (!best || found->score > best->score))
            best = std::move(found);
    return best;
}

// Returns four samples per symbol.
std::vector<sample> doubled(const sample* samples, size_t count)
{
    const auto at = [&](size_t index) { return index < count ? samples[index] : 0; };
    std::vector<sample> quarters(2 * count);
    for (size_t i = 0; i < count; i++) {
        quarters[2 * i] = samples[i];
        quarters[2 * i + 1] = (9.0f * (at(i) + at(i + 1)) - at(i - 1) - at(i + 2)) / 16.0f;
    }
    return quarters;
}

// Returns which of each four samples lies on a symbol's edge, and the carrier's turn per symbol.
// From edge to edge the phase turns by nearly a right angle, either way, so the turn's square is
// -1.
std::pair<size_t, float> clock_and_carrier(const std::vector<sample>& quarters)
{
    std::array<sample, 4> squares{};
    for (size_t i = 4; i < quarters.size() / 4 * 4; i++) {
        const sample turn = quarters[i] * std::conj(quarters[i - 4]);
        squares[i % 4] -= turn * turn / (size_of(turn) + 1e-20f);
    }
    // Free of an unmodulated carrier, which adds the same to all four.
    const auto swing = [&](size_t quarter) { return squares[quarter] - squares[quarter ^ 2]; };
    size_t best = 0;
    for (size_t quarter = 1; quarter < 4; quarter++)
        best = swing(quarter).real() > swing(best).real() ? quarter : best;
    return {best, std::arg(swing(best)) / 2};
}

// Returns the symbol at which the turns begin to alternate, after noise or a bare carrier, and its
// bit.
std::optional<std::pair<size_t, bool>> find_preamble(const std::vector<sample>& edges,
                                                     size_t length)
{
    const auto turn = [&](size_t i) { return edges[i + 1] * std::conj(edges[i]); };
    const size_t count = lead_in + length + 1; // the address's first bit alternates too
    if (edges.size() <= count)
        return {};
    float usual = 0;
    for (size_t i = lead_in; i + 1 < edges.size(); i++)
        usual += size_of(turn(i)) / (edges.size() - 1 - lead_in);
    std::vector<float> alternation(count);
    for (size_t i = 0; i < count; i++) // noise turns as far as a signal does, but is smaller
        alternation[i] =
            (i % 2 ? -1 : 1) * turn(i).imag() / std::max(size_of(turn(i)), 0.7f * usual + silence);

    for (size_t near = 0; near + length < count; near++) {
        const float sum =
            std::accumulate(&alternation[near], &alternation[near + length] + 1, 0.0f);
        if (!(std::abs(sum) > 0.75f * preamble_turn * (length + 1)))
            continue;
        size_t first = near;
        float excess = 0, most = -INFINITY;
        for (size_t i = near + length; i-- > 0 && i + 2 >= near;) {
            excess += (sum > 0 ? alternation[i] : -alternation[i]) - preamble_turn / 2;
            if (excess >= most)
                std::tie(first, most) = std::pair(i, excess);
        }
        return std::pair(first, (sum > 0) != bool(first % 2));
    }
    return {};
}

std::optional<lock> lock_on_uncoded(const baseband& band, const phy& mode, burst during)
{
    const size_t count = std::min(during.stop - during.start, oversampling * acquisition);
    const auto quarters = doubled(&band.samples[during.start], count);
    const auto [quarter, turn] = clock_and_carrier(quarters);
    std::vector<sample> edges; // one sample where each symbol starts
    sample undo = 1;
    for (size_t i = quarter; i < quarters.size(); i += 4, undo *= std::polar(1.0f, -turn))
        edges.push_back(quarters[i] * undo);
    const auto found = find_preamble(edges, mode.preamble_symbols());
    if (!found || found->first + skipped_symbols + trained_symbols > edges.size())
        return {};
    const size_t first = found->first + skipped_symbols;

    // An alternating phase swings around half of its first symbol's right angle.
    std::vector<uint8_t> symbols;
    sample carrier = 0;
    for (size_t i = 0; i < trained_symbols; i++) {
        symbols.push_back(found->second != bool(i % 2));
        const float phase = M_PI / 4 + (i % 2 ? 0.5f : -0.5f) * std::asin(preamble_turn);
        carrier += edges[first + i] * std::polar(1.0f, found->second ? -phase : phase);
    }
    const size_t used = std::min(measured, edges.size() - first);
    double amplitude = 0, power = 0;
    for (size_t i = first; i < first + used; i++) {
        amplitude += size_of(edges[i]) / used;
        power += std::norm(edges[i]) / used;
    }
    return lock{symbols,
                during.start + oversampling * (first + quarter / 4.0),
                turn / (2 * M_PI) * mode.symbol_rate,
                float(amplitude) * std::polar(1.0f, std::arg(carrier) + turn * first),
                float(2 * std::max(power / (amplitude * amplitude) - 1, 0.0)),
                turn_error,
                0};
}

} // namespace

bool burst::ends_near(double sample) const
{
    return std::abs(stop - sample - block) < 2 * block;
}

std::vector<burst> find_bursts(const baseband& band, const phy& mode)
{
    const size_t blocks = band.samples.size() / block; // the first and the last hold padding
    if (blocks < 4)
        return {};
    std::vector<float> sums;
    for (const sample* first = band.samples.data(); sums.size() < blocks; first += block)
        sums.push_back(dot(first, first, block).real());
    const double strongest = *std::max_element(sums.begin(), sums.end());
    const double floor = *std::min_element(sums.begin() + 1, sums.end() - 2);
    const double least =
        std::min(strongest / 3, std::max(above_floor * floor, faintest * strongest));

    std::vector<burst> found;
    for (size_t first = 1, stop; first < blocks; first = stop + 1) {
        for (stop = first; stop + 1 < blocks && sums[stop] > least;)
            stop++;
        if ((stop - first) * block < std::max(mode.shortest_s() * band.rate, 2.0 * block))
            continue;
        const size_t inner = (stop - first - 2) * block;
        const auto [plain, squared] = sum_powers(&band.samples[(first + 1) * block], inner);
        if (squared * inner < steady * plain * plain)
            found.push_back({(first - 1) * block, (stop + 1) * block});
    }
    return found;
}

std::optional<lock> lock_on(const baseband& band, const phy& mode, burst during)
{
    return (mode.is_coded() ? lock_on_coded : lock_on_uncoded)(band, mode, during);
}

} // namespace gr::rfsei::ble
