// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/products.h>
#include <gnuradio/rfsei/wifi_dsss.h>

namespace gr::rfsei::wifi
{
namespace
{

constexpr ptrdiff_t size = 22; // of a symbol, in samples
constexpr double symbol_rate = 1e6, rate = size * symbol_rate, chip_rate = rate / 2;
// Symbols around a sighting: those that hold the rest of any preamble that it touched, and those
// that train the filter.
constexpr ptrdiff_t before = 64, after = 224, training = 40;
constexpr ptrdiff_t early = 2; // samples of a symbol that precede its strongest path
constexpr float least_score = 0.15f;
constexpr size_t marker_bits = 32; // the end of the sync field, and the delimiter
constexpr size_t memory = 7;       // bits that the descrambler needs before its output is right
constexpr size_t header_bits = 48, word_bits = 32;
// In SERVICE: at 11 Mb/s, the duration has room for one byte more than was sent (16.2.3.5).
constexpr uint32_t length_extension = 0x80 << 8;
constexpr size_t open_packets = 8; // the most that can be on the air at once in the widest band

std::vector<sample> twice_each(const std::array<float, size / 2>& chips)
{
    std::vector<sample> samples;
    for (const float chip : chips)
        samples.insert(samples.end(), 2, chip);
    return samples;
}

// The symbol as it arrives, with every path, is a better filter than the symbol as it was sent.
std::array<sample, size> arriving_symbol(const std::vector<sample>& symbol,
                                         double frequency,
                                         const sample* rows,
                                         size_t count)
{
    std::array<sample, size> delayed, sent, arriving{};
    std::rotate_copy(symbol.begin(), symbol.end() - early, symbol.end(), delayed.begin());
    rotate(delayed.data(), size, frequency, sent.data());
    for (const sample* row = rows; row < rows + count * size; row += size) {
        const sample weight = dot(sent.data(), row, size);
        for (ptrdiff_t i = 0; i < size; i++)
            arriving[i] += weight * row[i];
    }
    const float scale = 1 / std::sqrt(energy(arriving.data(), size) + 1e-30);
    for (sample& value : arriving)
        value *= scale;
    return arriving;
}

// Returns the bits from `first` on, the earliest lowest (16.2.4).
uint64_t descrambled(const std::vector<uint8_t>& sent, size_t first, size_t count)
{
    uint64_t word = 0;
    for (size_t i = first; i < first + count; i++)
        word |= uint64_t(sent[i] ^ sent[i - 4] ^ sent[i - memory]) << (i - first);
    return word;
}

// Returns where the first marker ends, or 0.
size_t marker_end(const std::vector<uint8_t>& sent, uint32_t marker)
{
    uint32_t recent = 0;
    for (size_t i = memory; i < sent.size(); i++) {
        recent = recent >> 1 | descrambled(sent, i, 1) << (marker_bits - 1);
        if (recent == marker && i + 1 >= memory + marker_bits)
            return i + 1;
    }
    return 0;
}

// Returns the power that a symbol and its two neighbours explain, and the rest, by Gram-Schmidt.
std::pair<double, double> levels(const sample* rows, const sample* matched)
{
    constexpr size_t count = marker_bits - 2, causes = 3;
    std::vector<std::array<sample, count>> columns(causes + size);
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column < columns.size(); column++)
            columns[column][row] =
                column < causes ? matched[row + column] : rows[(row + 1) * size + column - causes];
    for (auto cause = columns.begin(); cause != columns.begin() + causes; ++cause) {
        const float weight = 1 / (energy(cause->data(), count) + 1e-30);
        for (auto column = cause + 1; column != columns.end(); ++column) {
            const sample share = dot(column->data(), cause->data(), count) * weight;
            for (size_t row = 0; row < count; row++)
                (*column)[row] -= share * (*cause)[row];
        }
    }
    double noise = 0;
    for (size_t column = causes; column < columns.size(); column++)
        noise += energy(columns[column].data(), count) / ((count - causes) * (size - 1));
    return {std::max(energy(rows + size, count * size) / (count * size) - noise, 0.0), noise};
}

// A strong packet can also be read from its sidelobes, which the gate lists after it.
bool are_same(const packet& one, const packet& other)
{
    return std::abs(one.start_s - other.start_s) < same_start_s &&
           std::abs(std::remainder(one.offset_hz - other.offset_hz, symbol_rate)) <
               same_oscillator_hz;
}

} // namespace

struct dsss_receiver::symbols {
    const sample* rows;          // one per symbol, in the tuner's view
    std::vector<sample> matched; // the matched filter's output for each
    std::vector<sample> steps;   // from each of those to the next
    double start_s, offset_hz;
    double turn; // radians in each step, give or take half a turn
};

dsss_receiver::dsss_receiver(const std::array<float, 11>& code,
                             std::vector<preamble> preambles,
                             std::map<uint8_t, double> rates_mbps,
                             double bandwidth_hz)
    : d_symbol(twice_each(code)), d_correlator(d_symbol.data(), 1, size),
      d_preambles(std::move(preambles)), d_rates_mbps(std::move(rates_mbps)),
      d_bandwidth_hz(bandwidth_hz)
{
    for (const preamble& each : d_preambles)
        require(each.header_symbols == header_bits || each.header_symbols == header_bits / 2,
                "a header is sent at one or two bits per symbol");
}

verdict<packet> dsss_receiver::receive(const excerpt& whole,
                                       const std::vector<sighting>& sightings) const
{
    verdict<packet> result;
    if (sightings.empty())
        return result;
    const auto any_open = [&](auto test) {
        const auto end = result.packets.end();
        return std::any_of(end - std::min(open_packets, result.packets.size()), end, test);
    };
    tuner views(whole, rate);
    for (const sighting& seen : sightings) {
        if (any_open([&](const packet& known) { return explains(known, seen); }))
            continue;
        const auto spread = despread(views, seen);
        const auto outcome = spread ? read(*spread) : stage::no_sync;
        if (const packet* found = std::get_if<packet>(&outcome); !found)
            result.reach(std::get<stage>(outcome));
        else if (!any_open([&](const packet& known) { return are_same(known, *found); }))
            result.packets.push_back(*found);
    }
    return result;
}

// Above 2 Mb/s, only the preamble and the header are spread.
bool dsss_receiver::explains(const packet& found, const sighting& seen) const
{
    double spread_s = found.duration_s;
    for (const preamble& each : d_preambles)
        if (found.read.rate_mbps > 2 && found.read.preamble == each.name)
            spread_s = each.opening_s();
    return seen.time_s < found.start_s + spread_s &&
           std::abs(seen.offset_hz - found.offset_hz) < chip_rate;
}

std::optional<dsss_receiver::symbols> dsss_receiver::despread(tuner& views,
                                                              const sighting& seen) const
{
    const auto& view = views.at(
        seen.time_s - before / symbol_rate, seen.time_s + after / symbol_rate, seen.offset_hz);
    const ptrdiff_t length = view.samples.size();
    if (length < ptrdiff_t(marker_bits) * size)
        return {};
    const ptrdiff_t middle = std::lround((seen.time_s - view.start_s) * rate);
    ptrdiff_t first = std::max<ptrdiff_t>(
        std::min(middle - training / 2 * size, length - (training + 2) * size), 0);
    const double error = (seen.offset_hz - view.offset_hz) / rate;
    float scores[size];
    int32_t winners[size];
    d_correlator.search(&view.samples[first],
                        std::min(training * size, length - first),
                        {error},
                        size,
                        scores,
                        winners);
    const float* best = std::max_element(scores, scores + size);
    if (!(*best > least_score))
        return {};
    first += (best - scores + size - early) % size;
    const ptrdiff_t lead = std::min(first / size, before - training / 2);
    first -= lead * size;
    const ptrdiff_t count = std::min((length - first) / size, before + after);
    const ptrdiff_t trained = std::min(training, count - lead);
    symbols found{
        &view.samples[first], {}, {}, view.start_s + (first + early) / rate, view.offset_hz, 0};

    const auto arriving = arriving_symbol(d_symbol, error, found.rows + lead * size, trained);
    for (ptrdiff_t row = 0; row < count; row++)
        found.matched.push_back(dot(found.rows + row * size, arriving.data(), size));
    found.steps.resize(count - 1);
    times_conjugate(&found.matched[1], &found.matched[0], count - 1, found.steps.data());
    sample squares = 0;
    for (ptrdiff_t row = lead; row + 1 < lead + trained; row++)
        squares += found.steps[row] * found.steps[row];
    const double expected = 2 * M_PI * error * size;
    found.turn = expected + std::remainder(std::arg(squares) / 2 - expected, M_PI);
    return found;
}

std::variant<packet, stage> dsss_receiver::read(const symbols& found) const
{
    for (const preamble& kind : d_preambles)
        // Half a turn too many inverts every bit, both before and after descrambling.
        for (const double turn : {found.turn, found.turn - std::copysign(M_PI, found.turn)}) {
            const sample undo(std::cos(turn), -std::sin(turn));
            std::vector<uint8_t> sent;
            for (const sample step : found.steps)
                sent.push_back((step * undo).real() < 0);
            const size_t end = marker_end(sent, kind.marker);
            if (!end)
                continue;
            if (end + kind.header_symbols > sent.size())
                return stage::cut_short;
            sent.resize(end + header_bits);
            for (size_t i = 0; kind.header_symbols < header_bits && i < kind.header_symbols; i++) {
                const sample step = found.steps[end + i] * undo; // DQPSK, 16.3.6.4
                sent[end + 2 * i] = step.real() + step.imag() < 0;
                sent[end + 2 * i + 1] = step.real() < step.imag();
            }
            return packet_of(descrambled(sent, end, header_bits), kind, found, end + 1, turn);
        }
    return stage::no_sync;
}

std::variant<packet, stage> dsss_receiver::packet_of(uint64_t header,
                                                     const preamble& kind,
                                                     const symbols& found,
                                                     size_t header_at,
                                                     double turn) const
{
    if (header >> word_bits != check_bits(header, word_bits, header_bits - word_bits))
        return stage::bad_crc;
    const auto known = d_rates_mbps.find(header & 0xFF);
    if (known == d_rates_mbps.end())
        return stage::unsupported_phy;
    const double mbps = known->second, duration_us = header >> 16 & 0xFFFF;
    const int length = int(duration_us * mbps / 8) - (mbps == 11 && header & length_extension);
    const size_t marker_at = header_at - marker_bits;
    const auto [power, noise] = levels(found.rows + marker_at * size, &found.matched[marker_at]);
    return packet{{"dsss", kind.name, mbps, {}, length},
                  true,
                  found.offset_hz + turn / (2 * M_PI) * symbol_rate,
                  found.start_s + (double(header_at) - kind.symbols) / symbol_rate,
                  kind.opening_s() + duration_us * 1e-6,
                  power,
                  noise * d_bandwidth_hz / (resampler::widest_passband * rate)};
}

} // namespace gr::rfsei::wifi
