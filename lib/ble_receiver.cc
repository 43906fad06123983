// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/ble_receiver.h>
#include <gnuradio/rfsei/products.h>

namespace gr::rfsei::ble
{
namespace
{

// A busy band has many patches that are not packets. A pass gives up after this many, plus one per
// so many samples.
constexpr size_t least_patience = 8, samples_per_failure = 30'000;
constexpr double end_uncertainty_bits = 6;

sighting instant(double offset_hz, double time_s)
{
    return {offset_hz, time_s, time_s, 0};
}

sighting middle(const packet& found)
{
    return instant(found.offset_hz, found.start_s + found.duration_s / 2);
}

bool explains(const packet& found, const sighting& seen)
{
    return std::abs(found.offset_hz - seen.offset_hz) < found.mode->bandwidth_hz / 2 &&
           found.start_s <= seen.start_s + seen.slack_s &&
           found.start_s + found.duration_s >= seen.stop_s - seen.slack_s;
}

packet measure(const baseband& band,
               const lock& locked,
               double start,
               const phy& mode,
               const coding& code,
               const header& read)
{
    const double duration_s = mode.duration_s(code, read.body_bits()) + read.tone_s.value_or(0);
    // A receiver's gain may still be settling during the preamble.
    const size_t first = std::lround(start) + oversampling * mode.preamble_symbols();
    const size_t stop =
        std::min<size_t>(std::lround(start + duration_s * band.rate) - 2, band.samples.size());
    // A constant envelope in Gaussian noise gives away both powers in its second and fourth
    // moments.
    const size_t count = stop > first ? stop - first : 0;
    const auto sums = sum_powers(band.samples.data() + stop - count, count);
    const double second = sums.plain / count, fourth = sums.squared / count;
    const double power =
        std::fmax(std::sqrt(2 * second * second - fourth), std::norm(locked.gain) / 2);
    const double noise = std::max(second - power, 1e-6 * second) * mode.bandwidth_hz /
                         (noise_bandwidth * mode.symbol_rate);
    const double offset_hz = band.offset_hz + locked.offset_hz;
    const double start_s = std::max(band.time_s(start), 0.0);
    return {&mode, &code, read, offset_hz, start_s, duration_s, power, noise, {}};
}

class search
{
public:
    search(const link& rules, const excerpt& whole, std::optional<double> frequency_hz)
        : d_rules(rules), d_excerpt(whole), d_frequency_hz(frequency_hz)
    {
    }

    void
    examine_all(const std::vector<sighting>& sightings, const pass& plan, const resampler& filter)
    {
        size_t patience = least_patience + d_excerpt.count / samples_per_failure;
        for (const sighting& seen : sightings) {
            std::vector<const phy*> fitting;
            for (const phy& mode : plan.phys)
                if (mode.shortest_s() < seen.stop_s - seen.start_s)
                    fitting.push_back(&mode);
            if (fitting.empty() || is_explained(seen, plan.phys[0]))
                continue;
            const size_t known = d_verdict.packets.size();
            examine(seen, baseband(d_excerpt, seen, filter), fitting);
            if (d_verdict.packets.size() == known && !--patience)
                return;
        }
    }

    // Drops the claims that lie under a proof.
    verdict<packet> conclude() const
    {
        verdict<packet> kept{{}, d_verdict.furthest};
        for (const packet& found : d_verdict.packets)
            if (!found.secrets || !is_explained(middle(found), 0))
                kept.packets.push_back(found);
        std::stable_sort(kept.packets.begin(),
                         kept.packets.end(),
                         [](const packet& a, const packet& b) { return a.start_s < b.start_s; });
        return kept;
    }

private:
    // A claim may be a misreading of a packet at another symbol rate, so it counts only at its own.
    bool is_explained(const sighting& seen, double symbol_rate) const
    {
        const auto& packets = d_verdict.packets;
        return std::any_of(packets.begin(), packets.end(), [&](const packet& found) {
            return (!found.secrets || found.mode->symbol_rate == symbol_rate) &&
                   explains(found, seen);
        });
    }

    bool is_explained(const sighting& seen, const phy& mode) const
    {
        return is_explained(seen, mode.symbol_rate);
    }

    void examine(const sighting& seen, const baseband& band, const std::vector<const phy*>& modes)
    {
        const auto is_free = [&](double time_s, const phy& mode) {
            return !is_explained(instant(band.offset_hz, time_s), mode);
        };
        for (const phy* mode : modes) {
            for (const size_t start : find_starts(band, *mode))
                if (is_free(band.time_s(start) + mode->shortest_s() / 2, *mode))
                    read_public(band, *mode, start);
            if (is_explained(seen, *mode))
                return;
        }
        for (const burst during : find_bursts(band, *modes[0]))
            // The coded preamble is the harder to mistake.
            for (auto mode = modes.rbegin(); mode != modes.rend(); ++mode)
                if (is_free(band.time_s((during.start + during.stop) / 2.0), **mode))
                    read_private(band, **mode, during);
    }

    void read_public(const baseband& band, const phy& mode, size_t start)
    {
        const auto locked = lock_on(band, mode, start);
        const auto read = locked ? demodulate(band, mode, *locked) : std::nullopt;
        const uint32_t received = read ? read->bits().word(address_bits) : 0;
        const auto address = d_rules.public_address(received);
        if (!read || !address)
            return;
        const bit_run body = read->bits().after(address_bits);
        const auto outcome = d_rules.prove(*address, body);
        if (const header* proved = std::get_if<header>(&outcome)) {
            const packet found = measure(band, *locked, locked->start, mode, *read->code, *proved);
            if (!is_explained(middle(found), mode))
                d_verdict.packets.push_back(found);
        } else if (received == *address) {
            const double end_s = band.time_s(locked->start) +
                                 mode.duration_s(*read->code, body.on_air + end_uncertainty_bits);
            d_verdict.reach(end_s > d_excerpt.duration_s() ? stage::cut_short
                                                           : std::get<stage>(outcome));
        }
    }

    void read_private(const baseband& band, const phy& mode, burst during)
    {
        const auto locked = lock_on(band, mode, during);
        const auto read = locked ? demodulate(band, mode, *locked) : std::nullopt;
        if (!read)
            return;
        auto frequency_hz = d_frequency_hz;
        if (frequency_hz)
            *frequency_hz += band.offset_hz + locked->offset_hz;
        const auto data = likeliest_packet(d_rules, mode, *read, frequency_hz);
        if (!data)
            return;
        const double start = locked->start + double(data->start) * oversampling;
        packet found = measure(band, *locked, start, mode, *read->code, data->read);
        found.secrets = {data->address, data->seed};
        // On the wrong PHY, the detector loses the signal at some point of its own.
        if (during.ends_near(start + found.duration_s * band.rate))
            d_verdict.packets.push_back(found);
    }

    const link& d_rules;
    excerpt d_excerpt;
    std::optional<double> d_frequency_hz;
    verdict<packet> d_verdict;
};

void check(const phy& mode)
{
    require(mode.symbol_rate >= 1e6 && mode.symbol_rate <= 2e6, "a PHY sends 1 to 2 Msym/s");
    require(!mode.codings.empty() && !mode.patterns.empty(), "a PHY needs a coding and a pattern");
    for (const coding& code : mode.codings)
        require(code.trellis.size() / gfsk_decoder::branches == code.spreading,
                "a trellis has a row of symbols for each value of the last four bits");
    for (const pattern& shape : mode.patterns)
        require(shape.waveform.size() == mode.patterns[0].waveform.size() &&
                    shape.waveform.size() >= 8 && shape.preamble.size() >= 8 &&
                    std::abs(shape.delay) < 1,
                "patterns have one length, a preamble, and a delay of less than a sample");
}

} // namespace

pass::pass(std::vector<phy> phys_, scale size_) : phys(std::move(phys_)), size(size_)
{
    require(!phys.empty() && size.contrast > 0, "a pass needs a PHY, and a contrast above 0");
    for (const phy& mode : phys)
        check(mode);
}

verdict<packet> receive(const link& rules,
                        const std::vector<filtered_pass>& passes,
                        const excerpt& whole,
                        lookout& places,
                        std::optional<double> frequency_hz)
{
    search searching(rules, whole, frequency_hz);
    for (const auto& [plan, filter] : passes) {
        const double symbol_rate = plan.phys[0].symbol_rate;
        require(filter.rate() == whole.rate &&
                    std::abs(filter.new_rate() / symbol_rate - oversampling) < 0.01,
                "a filter must lead from the excerpt's rate to two samples per symbol");
        searching.examine_all(places.sightings(symbol_rate, plan.size), plan, filter);
    }
    return searching.conclude();
}

} // namespace gr::rfsei::ble
