// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/ble_reading.h>

namespace gr::rfsei::ble
{
namespace
{

constexpr double drift_hz = 300;    // the carrier's random walk in 1 us that the detector expects
constexpr size_t settling_bits = 8; // a decision is firm once so many more are read
constexpr size_t spare_bits = 400;  // enough to see the end of the longest constant tone
constexpr size_t indicator_bits = 2, termination_bits = 3; // part B, 2.2

constexpr double early_end_bits = 3;
constexpr double late_end_s = 10e-6; // radios stay on a little after the CRC
constexpr double half_channel_hz = 1e6;

gfsk_decoder decoder_at(const baseband& band, const phy& mode, const lock& locked)
{
    const size_t first = std::max<ptrdiff_t>(std::lround(locked.start) - padding, 0);
    const double longest_s = mode.duration_s(mode.codings[0], longest_body + spare_bits);
    const size_t count =
        std::min<double>(longest_s * band.rate + padding, band.samples.size() - first);
    const double frequency = locked.offset_hz / band.rate, start = locked.start - first;
    std::vector<sample> centred(count);
    rotate(&band.samples[first], count, -frequency, centred.data());
    const sample gain = locked.gain * sample(std::polar(1.0, -2 * M_PI * frequency * start));
    const float drift = 2 * M_PI * drift_hz * 1e3 * std::pow(oversampling / band.rate, 1.5);
    return {std::move(centred), {start, gain, locked.noise, locked.turn_error, drift}};
}

// Returns each start that the preamble allows, likeliest first: in symbols from the lock, and as
// the bits to pass over before the address.
std::vector<std::pair<ptrdiff_t, size_t>> alignments(const phy& mode, bit_run bits)
{
    if (mode.is_coded())
        return {{0, 0}};
    size_t alternating = 1;
    while (alternating < std::min(address_bits, bits.size) &&
           bits.decisions[alternating].bit != bits.decisions[alternating - 1].bit)
        alternating++;
    const size_t rest = mode.preamble_symbols() - skipped_symbols - trained_symbols;
    std::vector<std::pair<ptrdiff_t, size_t>> found;
    for (const ptrdiff_t later : {0, 1, -1, 2, -2, 3, 4}) // than the preamble seemed to start
        if (rest + later < alternating)
            found.emplace_back(later - skipped_symbols, rest + later);
    return found;
}

bool ends_with_signal(const header& read, bit_run body, double bit_rate)
{
    const double overrun =
        double(body.on_air) - read.body_bits() - read.tone_s.value_or(0) * bit_rate;
    return read.body_bits() <= body.size && -early_end_bits <= overrun &&
           overrun <= late_end_s * bit_rate + 1;
}

} // namespace

std::optional<reading> demodulate(const baseband& band, const phy& mode, const lock& locked)
{
    if (!std::isnormal(std::norm(locked.gain)) || !std::isfinite(locked.noise + locked.offset_hz))
        return {};
    gfsk_decoder decoder = decoder_at(band, mode, locked);
    decoder.train(locked.symbols.data(), locked.symbols.size());
    const auto decode = [&](const coding& code, size_t count) {
        return reading{&code, decoder.decode(code.trellis.data(), code.spreading, count)};
    };
    if (!mode.is_coded())
        return decode(mode.codings[0], address_bits + longest_body + spare_bits);

    const reading opening =
        decode(mode.codings[0], address_bits + indicator_bits + termination_bits);
    const bit_run indicator = opening.bits().after(address_bits);
    if (indicator.size <= indicator_bits || indicator.word(indicator.size) >= mode.codings.size())
        return {};
    reading whole =
        decode(mode.codings[indicator.word(indicator_bits)], longest_body + settling_bits);
    auto& [decisions, bits_on_air] = whole.decoded;
    decisions.insert(decisions.begin(), opening.bits().decisions, indicator.decisions);
    bits_on_air += address_bits - termination_bits;
    return whole;
}

std::optional<data_packet> likeliest_packet(const link& rules,
                                            const phy& mode,
                                            const reading& from_burst,
                                            std::optional<double> frequency_hz)
{
    std::optional<data_packet> first;
    for (const auto& [start, passed] : alignments(mode, from_burst.bits())) {
        const uint32_t address = from_burst.bits().after(passed).word(address_bits);
        const bit_run body = from_burst.bits().after(passed + address_bits);
        if (!rules.is_connection_address(address) || rules.public_address(address))
            continue;
        for (const header& read : rules.headers(header::kind::data, body)) {
            if (!ends_with_signal(read, body, mode.symbol_rate / from_burst.code->spreading))
                continue;
            const data_packet packet{address, rules.seed(read, body), read, start};
            const double channel_hz = rules.channels[*read.channel].frequency_hz;
            if (!frequency_hz || std::abs(*frequency_hz - channel_hz) < half_channel_hz)
                return packet;
            first = first.value_or(packet);
        }
    }
    return first;
}

} // namespace gr::rfsei::ble
