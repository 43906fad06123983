// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_headers.h>

namespace gr::rfsei::wifi
{
namespace
{

using reading = signal_field::reading;

constexpr int shortest_frame = 14; // bytes, an acknowledgement
constexpr double posed_mbps = 6;   // every later format poses as this
// Of a field's power must lie in its codeword; below that the decoder's answer is a guess. A later
// field must also match nearly as well as L-SIG did.
constexpr float least_match = 0.25f, least_relative_match = 0.7f;
// Of L-SIG's amplitude, in the next symbol. Other codewords can come close, so only a CRC confirms
// the lower figure.
constexpr float least_repetition = 0.5f, sure_repetition = 0.8f;
constexpr float clear_axis = 0.4f; // names a format whose CRC failed; noise gives 0.14 RMS
constexpr int highest_ht_mcs = 76, highest_equal_mcs = 31, highest_mcs = 11;
// HE's values above 3 are punctured channels.
constexpr std::array<int, 8> widths_mhz{20, 40, 80, 160, 80, 80, 160, 160};

// Hoeffding's bound for subcarriers of random phase, summed over the words that would be accepted.
double surprise(const reading& first, double valid_words)
{
    return first.match * first.field.carriage.cells() - std::log(valid_words);
}

std::optional<evidence> ht(const reading& sig)
{
    if (!sig.is_valid || sig["mcs"] > highest_ht_mcs)
        return {};
    return evidence{"ht", {}, {}, sig["mcs"], sig["length"], widths_mhz.at(sig["width"])};
}

std::optional<evidence> vht(const reading& sig)
{
    if (!sig.is_valid)
        return {};
    const int width_mhz = widths_mhz.at(sig["width"]);
    if (sig["group"] != 0 && sig["group"] != 63) // several users, each with an MCS in VHT-SIG-B
        return evidence{"vht", "mu", {}, {}, {}, width_mhz};
    if (sig["mcs"] > highest_mcs)
        return {};
    return evidence{"vht", {}, {}, sig["mcs"], {}, width_mhz};
}

} // namespace

std::optional<int> reading::find(std::string_view name) const
{
    const auto place = field.values.find(name);
    if (place == field.values.end())
        return {};
    const auto [first, width] = place->second;
    return word >> first & ((1 << width) - 1);
}

reading signal_field::read(const opening& from, size_t first_symbol, float l_sig_match) const
{
    const spectrum* symbols = &from.symbols[first_symbol];
    const size_t rows = from.symbols.size() - first_symbol;
    const uint64_t word = carriage.decode_word(symbols, rows, from.gains);
    const float match = carriage.match(symbols, word);
    const bool is_valid = match > std::max(least_match, least_relative_match * l_sig_match) &&
                          word >> size == check_bits(word, size, check_size) &&
                          (word & (ones | zeros)) == ones;
    return {*this, word, match, is_valid};
}

std::optional<header> header_reader::read(const opening& from) const
{
    const reading first = l_sig.read(from, 0);
    const auto known = rates.find(first["rate"]);
    if (!first.is_valid || known == rates.end())
        return greenfield(from);
    const legacy_rate& rate = known->second;
    const int length = first["length"];
    if (length < (rate.mbps == posed_mbps ? 1 : shortest_frame))
        return greenfield(from);

    const auto later = rate.mbps == posed_mbps ? later_format(from, first) : std::nullopt;
    header found = later.value_or(header{{"legacy", {}, rate.mbps, {}, length}, false});
    found.duration_s = training_s + symbol_s * (1 + rate.data.frame_symbols(length));
    found.match = first.match;
    found.surprise = surprise(first, rates.size() << 12);
    found.rate = later ? nullptr : &rate;
    return found;
}

// A greenfield packet has HT-SIG in place of L-SIG, so its duration follows from the MCS (19.4.3).
std::optional<header> header_reader::greenfield(const opening& from) const
{
    if (!in_quadrature(from.symbols[0]))
        return {};
    const reading sig = ht_sig.read(from, 0);
    auto said = ht(sig);
    if (!said || sig["mcs"] > highest_equal_mcs)
        return {};
    said->preamble = "greenfield";
    const auto [trainings, symbols] =
        ht_symbols(sig["mcs"], sig["width"], sig["length"], sig["stbc"], sig["extension"]);
    const double count = 1 + trainings + symbols * (sig["short_guard"] ? 0.9 : 1);
    return header{*said, true, training_s + symbol_s * count, sig.match, surprise(sig, 1u << 31)};
}

// Returns nothing for a legacy packet, and no evidence for a format that is unclear.
std::optional<header> header_reader::later_format(const opening& from, const reading& first) const
{
    const auto& symbols = from.symbols;
    if (symbols[2] == spectrum{})
        return header{};
    const float signal = l_sig.carriage.correlate(&symbols[0], first.word, &from.gains);
    const float repeat = l_sig.carriage.correlate(&symbols[1], first.word, &from.gains);
    if (repeat > least_repetition * signal)
        if (const auto said = he(from, first))
            return header{*said, true};
    const bool is_repeated = repeat > sure_repetition * signal;
    if (is_repeated && first["length"] % 3)
        return header{{"he"}, false};

    const auto named =
        [&](std::optional<evidence> said, const char* format, const spectrum& turned) {
            return header{said.value_or(evidence{in_quadrature(turned, clear_axis) ? format : ""}),
                          said.has_value()};
        };
    if (in_quadrature(symbols[1]))
        return named(ht(ht_sig.read(from, 1, first.match)), "ht", symbols[1]);
    if (in_quadrature(symbols[2]))
        return named(vht(vht_sig_a.read(from, 1, first.match)), "vht", symbols[2]);
    return is_repeated ? std::optional(header{}) : std::nullopt; // 802.11be repeats L-SIG too
}

// L-SIG's length and the axis of the second HE-SIG-A symbol name the preamble (802.11ax 27.3.22).
std::optional<evidence> header_reader::he(opening from, const reading& first) const
{
    for (const auto [carrier, sent] : he_edges) {
        const sample channel =
            (from.symbols[0].at(carrier) + from.symbols[1][carrier]) * (sent / 2);
        from.gains[carrier] = std::abs(channel);
        for (spectrum& symbol : from.symbols)
            symbol[carrier] *= std::polar(1.0f, -std::arg(channel));
    }
    const auto as = [&](const signal_field& field,
                        const char* preamble) -> std::optional<evidence> {
        const reading sig = field.read(from, 2, first.match);
        if (!sig.is_valid || sig.find("mcs") > highest_mcs)
            return {};
        // Extended range uses that field for its resource unit.
        const int width_mhz = widths_mhz.at(&field == &he_er_su ? 0 : sig["width"]);
        return evidence{"he", preamble, {}, sig.find("mcs"), {}, width_mhz};
    };
    if (first["length"] % 3 == 0)
        return {};
    if (first["length"] % 3 == 2)
        return in_quadrature(from.symbols[3]) ? as(he_er_su, "er_su") : as(he_mu, "mu");
    const auto single_user = as(he_su, "su");
    return single_user ? single_user : as(he_tb, "tb");
}

// Says whether the imaginary axis has more power than the real one, by that share of the whole.
bool header_reader::in_quadrature(const spectrum& symbol, float margin) const
{
    float real = 0, imaginary = 0;
    for (const uint32_t carrier : l_sig.carriage.data_carriers()) {
        real += symbol[carrier].real() * symbol[carrier].real();
        imaginary += symbol[carrier].imag() * symbol[carrier].imag();
    }
    return imaginary - real > margin * (imaginary + real);
}

// 19.3.9.4.6 and 19.3.11.1.
std::pair<int, int>
ht_symbols(unsigned mcs, bool is_wide, uint16_t length, unsigned stbc, unsigned extension)
{
    require(mcs <= highest_equal_mcs && stbc < 4 && extension < 4, "HT-SIG has no such values");
    constexpr int half_bits[] = {1, 2, 3, 4, 6, 8, 9, 10}; // per subcarrier and stream, table 19-27
    constexpr int trainings[] = {0, 1, 2, 4, 4};
    const unsigned streams = mcs / 8 + 1, pair = stbc ? 2 : 1;
    const size_t data_bits = (is_wide ? 108 : 52) / 2 * half_bits[mcs % 8] * streams;
    return {trainings[std::min(streams + stbc, 4u)] + trainings[extension],
            length ? pair * data_symbols(length, pair * data_bits) : 0};
}

} // namespace gr::rfsei::wifi
