// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_reader.h>

namespace gr::rfsei::wifi
{
namespace
{

constexpr double long_symbols_s = 2 * carriers / ofdm_rate;
constexpr size_t header_symbols = std::tuple_size_v<decltype(opening::symbols)>;
constexpr size_t fcs_bytes = 4; // 9.2.4.8
constexpr uint32_t fcs_polynomial = 0xEDB88320, fcs_residue = 0xDEBB20E3;

double end_s(reader::place at, size_t symbols)
{
    return at.time_s + long_symbols_s + symbols * symbol_s;
}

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

opening reader::open(place at)
{
    d_place = at;
    demodulate(header_symbols);
    opening first;
    std::copy_n(d_packet->symbols(header_symbols), header_symbols, first.symbols.begin());
    first.gains = link().gains;
    return first;
}

bool reader::frame_checks(const header& legacy)
{
    const decoder& data = legacy.rate->data;
    const size_t length = *legacy.read.length, rows = data.frame_symbols(length);
    if (end_s(d_place, 1 + rows) > d_in_view_until_s)
        demodulate(1 + rows);
    const auto frame =
        data.decode_frame(d_packet->symbols(1 + rows) + 1, rows, link().gains, length);
    return length > fcs_bytes && fcs_remainder(frame) == fcs_residue;
}

// Starts afresh, in a view that holds so many symbols.
void reader::demodulate(size_t symbols)
{
    auto& [time_s, offset_hz, _] = d_place;
    const auto& view = d_tuner.at(time_s - symbol_s / 2, end_s(d_place, symbols), offset_hz);
    d_packet.emplace(d_standard.known,
                     view.samples.data(),
                     view.samples.size(),
                     std::lround((time_s - view.start_s) * ofdm_rate),
                     (offset_hz - view.offset_hz) / ofdm_rate);
    offset_hz = view.offset_hz + d_packet->frequency() * ofdm_rate;
    d_in_view_until_s = view.stop_s;
}

} // namespace gr::rfsei::wifi
