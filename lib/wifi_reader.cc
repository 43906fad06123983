// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_reader.h>

#include <memory>

namespace gr::rfsei::wifi
{
namespace
{

constexpr double long_symbols_s = 2 * carriers / ofdm_rate;
constexpr size_t header_symbols = std::tuple_size_v<decltype(opening::symbols)>;
constexpr size_t fcs_bytes = 4; // 9.2.4.8
constexpr uint32_t fcs_polynomial = 0xEDB88320, fcs_residue = 0xDEBB20E3;

uint32_t fcs_remainder(const std::vector<uint8_t>& bytes)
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

reader::place reader::find(sighting seen, delays range, const std::vector<double>& errors_hz)
{
    const double first_s = seen.time_s + range.least_s;
    const double stop_s = seen.time_s + range.most_s + long_symbols_s;
    const auto& view =
        d_tuner.at(first_s - symbol_s, stop_s + header_symbols * symbol_s, seen.offset_hz);
    const excerpt tuned{view.samples.data(), view.samples.size(), ofdm_rate};
    const size_t first = tuned.index_at(first_s - view.start_s);
    const size_t count = tuned.index_at(stop_s - view.start_s) - first;
    std::vector<double> frequencies;
    for (const double error_hz : errors_hz)
        frequencies.push_back((seen.offset_hz + error_hz - view.offset_hz) / ofdm_rate);

    const size_t lags = d_standard.training.lags(count, 0);
    std::vector<float> scores(d_standard.training.count() * lags);
    std::vector<int32_t> winners(scores.size());
    d_standard.training.search(
        tuned.samples + first, count, frequencies, 0, scores.data(), winners.data());
    place best{};
    for (size_t lag = 0; lag + carriers < lags; lag++)
        if (const float both = std::min(scores[lag], scores[lag + carriers]); both > best.score)
            best = {view.start_s + (first + lag) / ofdm_rate,
                    seen.offset_hz + errors_hz[winners[lag]],
                    both};
    const bool is_detuned = std::abs(best.offset_hz - seen.offset_hz) > tuner::detuning_hz;
    return best.score > least_score && is_detuned ? find({seen.time_s, best.offset_hz}, range)
                                                  : best;
}

reader::reading reader::read(place at)
{
    reading found{at, {}, {}};
    found.link = demodulate(found.at, header_symbols, found.header.symbols.data());
    found.header.gains = found.link.gains;
    return found;
}

bool reader::frame_checks(place at, const header& announced)
{
    const decoder& data = announced.rate->data;
    const size_t length = *announced.read.length, rows = data.frame_symbols(length);
    const std::unique_ptr<float[]> memory(new float[2 * carriers * (1 + rows)]); // not zeroed
    auto* symbols = reinterpret_cast<spectrum*>(memory.get());
    const auto gains = demodulate(at, 1 + rows, symbols).gains;
    return length > fcs_bytes &&
           fcs_remainder(data.decode_frame(symbols + 1, rows, gains, length)) == fcs_residue;
}

// Refines the place's frequency too.
demodulator::link reader::demodulate(place& at, size_t count, spectrum* symbols)
{
    const auto& view = d_tuner.at(
        at.time_s - symbol_s / 2, at.time_s + long_symbols_s + count * symbol_s, at.offset_hz);
    const auto link =
        d_standard.symbols.demodulate(view.samples.data(),
                                      view.samples.size(),
                                      std::lround((at.time_s - view.start_s) * ofdm_rate),
                                      (at.offset_hz - view.offset_hz) / ofdm_rate,
                                      count,
                                      symbols);
    at.offset_hz = view.offset_hz + link.frequency * ofdm_rate;
    return link;
}

} // namespace gr::rfsei::wifi
