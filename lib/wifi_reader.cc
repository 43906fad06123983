// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_reader.h>

#include <algorithm>
#include <bitset>
#include <memory>

namespace gr::rfsei
{
namespace
{

constexpr size_t carriers = wifi_demodulator::carriers, period = 80;
// IEEE 802.11-2020, 17.3.4 and 9.2.4.8.
constexpr size_t l_sig_bits = 24, guarded_bits = 18, fcs_bytes = 4;
constexpr uint32_t fcs_polynomial = 0xEDB88320, fcs_residue = 0xDEBB20E3;

size_t length_of(uint32_t l_sig)
{
    return l_sig >> 5 & 0xFFF;
}

uint32_t remainder(const std::vector<uint8_t>& bytes)
{
    static const auto table = [] {
        std::array<uint32_t, 256> entries;
        for (uint32_t byte = 0; byte < entries.size(); byte++) {
            entries[byte] = byte;
            for (int bit = 0; bit < 8; bit++)
                entries[byte] = entries[byte] >> 1 ^ (entries[byte] & 1) * fcs_polynomial;
        }
        return entries;
    }();
    uint32_t state = ~0u;
    for (const uint8_t byte : bytes)
        state = state >> 8 ^ table[(state ^ byte) & 0xFF];
    return state;
}

} // namespace

wifi_reader::wifi_reader(correlator training,
                         wifi_demodulator demodulator,
                         wifi_decoder signal,
                         std::map<uint32_t, mode> modes,
                         float least_score)
    : d_training(std::move(training)), d_demodulator(std::move(demodulator)),
      d_signal(std::move(signal)), d_modes(std::move(modes)), d_least_score(least_score)
{
    require(d_training.count() == 1, "there is one training symbol");
}

std::vector<wifi_reader::reading>
wifi_reader::read(const sample* samples, size_t count, const std::vector<window>& windows) const
{
    std::vector<reading> readings(windows.size());
    size_t checked_until = 0;
    for (size_t i = 0; i < windows.size(); i++) {
        if (windows[i].first + 2 * period < checked_until)
            continue;
        reading& found = readings[i] = synchronise(samples, count, windows[i]);
        if (!(found.score > d_least_score))
            continue;
        found.link = d_demodulator.demodulate(
            samples, count, found.start, found.frequency, header_symbols, found.symbols.data());
        found.frequency = found.link.frequency;
        const auto bytes = d_signal.decode(
            found.symbols.data(), header_symbols, found.link.gains.data(), carriers, l_sig_bits);
        found.l_sig = bytes[0] | bytes[1] << 8 | bytes[2] << 16;

        const mode* sent = mode_of(found.l_sig);
        if (!sent || !sent->is_legacy)
            continue;
        const size_t symbols = 1 + sent->decoder.frame_symbols(length_of(found.l_sig));
        const size_t stop = found.start + 2 * carriers + symbols * period;
        if (found.link.power < sent->least_snr * found.link.noise)
            found.frame_checks = false;
        else if (stop + period <= count)
            found.frame_checks =
                frame_checks(samples, count, found.start, found.frequency, found.l_sig);
        if (found.frame_checks.value_or(false))
            checked_until = stop;
    }
    return readings;
}

bool wifi_reader::frame_checks(
    const sample* samples, size_t count, size_t start, double frequency, uint32_t l_sig) const
{
    const mode* sent = mode_of(l_sig);
    const size_t length = length_of(l_sig);
    if (!sent || length <= fcs_bytes)
        return false;
    const size_t rows = sent->decoder.frame_symbols(length);
    const std::unique_ptr<float[]> memory(new float[2 * carriers * (1 + rows)]);
    auto* symbols = reinterpret_cast<sample*>(memory.get());
    const auto link = d_demodulator.demodulate(samples, count, start, frequency, 1 + rows, symbols);
    const auto frame =
        sent->decoder.decode_frame(symbols + carriers, rows, link.gains.data(), carriers, length);
    return remainder(frame) == fcs_residue;
}

wifi_reader::reading
wifi_reader::synchronise(const sample* samples, size_t count, const window& where) const
{
    reading found;
    const size_t stop = std::min(where.stop, count), first = std::min(where.first, stop);
    const size_t lags = d_training.lags(stop - first, 0);
    std::vector<float> scores(lags);
    std::vector<int32_t> winners(lags);
    d_training.search(
        samples + first, stop - first, where.frequencies, 0, scores.data(), winners.data());
    for (size_t lag = 0; lag + carriers < lags; lag++)
        if (const float both = std::min(scores[lag], scores[lag + carriers]); both > found.score) {
            found.start = first + lag;
            found.frequency = where.frequencies[winners[lag]];
            found.score = both;
        }
    return found;
}

const wifi_reader::mode* wifi_reader::mode_of(uint32_t l_sig) const
{
    const auto found = d_modes.find(l_sig & 0xF);
    const bool is_even = std::bitset<guarded_bits>(l_sig).count() % 2 == 0;
    return is_even && found != d_modes.end() ? &found->second : nullptr;
}

} // namespace gr::rfsei
