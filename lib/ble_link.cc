// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/ble_link.h>

#include <numeric>

namespace gr::rfsei::ble
{
namespace
{

constexpr int address_errors = 2; // one slip of the detector
// Rivals that a repair tries, in every combination. One more would break the false-proof bound.
constexpr size_t most_doubts = 7;
constexpr size_t rival_lag = 6; // bits after a wrong one, within which its rival usually loses
// Bits between where a header and the signal say that a packet ends, for a repair to be tried.
constexpr ptrdiff_t end_tolerance = 16;

constexpr uint8_t type_mask = 0x0F;
constexpr uint8_t test_patterns = 8;                      // part F, 4.1.4
constexpr uint8_t llid_mask = 0x03, reserved_mask = 0xC0; // part B, 2.4
constexpr uint8_t has_tone = 0x20; // in test and data headers, which then have a third byte
constexpr size_t tone_bits = 5;    // part B, 2.5.2
constexpr double tone_unit_s = 8e-6;

int ones(uint32_t bits)
{
    return __builtin_popcount(bits);
}

bool has_seven_in_a_row(uint32_t bits)
{
    for (int run = 1; run < 7; run++)
        bits &= bits >> 1;
    return bits;
}

// Returns the ways in which the closest rivals differ from the first `count` bits after the header.
std::vector<std::vector<uint8_t>> doubts(bit_run body, size_t count)
{
    std::vector<size_t> places(std::min(count + rival_lag, body.size));
    std::iota(places.begin(), places.end(), 0);
    const auto last = places.begin() + std::min(2 * most_doubts, places.size());
    std::partial_sort(places.begin(), last, places.end(), [&](size_t a, size_t b) {
        return body.decisions[a].margin < body.decisions[b].margin;
    });
    std::vector<std::vector<uint8_t>> found;
    for (auto place = places.begin(); place != last && found.size() < most_doubts; ++place) {
        std::vector<uint8_t> flips(count);
        for (size_t age = 0; age < 32 && age <= *place; age++)
            if (*place - age < count)
                flips[*place - age] = body.decisions[*place].detour >> age & 1;
        const size_t first = std::find(flips.begin(), flips.end(), 1) - flips.begin();
        if (first >= header_bits && first < count)
            found.push_back(std::move(flips));
    }
    return found;
}

} // namespace

bit_run bit_run::after(size_t count) const
{
    const size_t skipped = std::min(count, size);
    return {decisions + skipped, size - skipped, on_air - ptrdiff_t(count)};
}

uint32_t bit_run::word(size_t count) const
{
    uint32_t value = 0;
    for (size_t place = 0; place < std::min(count, size); place++)
        value |= uint32_t(decisions[place].bit) << place;
    return value;
}

std::optional<uint32_t> link::public_address(uint32_t received) const
{
    for (const uint32_t known : {advertising_address, test_address})
        if (ones(received ^ known) <= address_errors)
            return known;
    return {};
}

// The rules of part B, 2.1.2 that hold on every PHY.
bool link::is_connection_address(uint32_t address) const
{
    const uint32_t transitions = (address ^ address >> 1) & 0x7FFFFFFF;
    return ones(address ^ advertising_address) > 1 && address != (address & 0xFF) * 0x01010101 &&
           !has_seven_in_a_row(address) && !has_seven_in_a_row(~address) &&
           ones(transitions) <= 24 && ones(transitions >> 26) >= 2;
}

std::variant<header, stage> link::prove(uint32_t address, bit_run body) const
{
    auto valid =
        headers(address == test_address ? header::kind::test : header::kind::advertising, body);
    const auto misfit = [&](const header& read) {
        return std::abs(ptrdiff_t(read.body_bits()) - body.on_air);
    };
    std::stable_sort(valid.begin(), valid.end(), [&](const header& a, const header& b) {
        return misfit(a) < misfit(b);
    });
    for (const header& read : valid)
        if (read.body_bits() <= body.size && seed(read, body) == public_seed)
            return read;
    if (valid.empty() || misfit(valid[0]) > end_tolerance)
        return stage::bad_header;
    if (valid[0].body_bits() <= body.size && can_repair(valid[0], body))
        return valid[0];
    return stage::bad_crc;
}

std::vector<header> link::headers(header::kind sort, bit_run body) const
{
    std::vector<header> valid;
    const auto add = [&](std::optional<size_t> index) {
        if (const auto read = header_on(sort, index, body))
            valid.push_back(*read);
    };
    if (sort == header::kind::test)
        add({});
    for (size_t index = 0; index < channels.size(); index++)
        if (sort == header::kind::advertising ||
            (sort == header::kind::data && channels[index].is_general))
            add(index);
    return valid;
}

std::optional<header>
link::header_on(header::kind sort, std::optional<size_t> index, bit_run body) const
{
    if (body.size < header_bits + tone_bits)
        return {};
    uint32_t word = body.word(header_bits + tone_bits);
    for (size_t place = 0; index && place < header_bits + tone_bits; place++)
        word ^= channels[*index].whitening[place] << place;
    header read{index, uint8_t(word), uint8_t(word >> 8), {}};
    if (sort == header::kind::advertising) {
        const auto [least, stop] = channels[*index].lengths[read.flags & type_mask];
        return least <= read.length && read.length < stop ? std::optional(read) : std::nullopt;
    }
    if (read.flags & has_tone)
        read.tone_s = tone_unit_s * (word >> header_bits);
    const bool is_valid = sort == header::kind::test
                              ? (read.flags & type_mask) < test_patterns
                              : read.flags & llid_mask && !(read.flags & reserved_mask);
    return is_valid ? std::optional(read) : std::nullopt;
}

uint32_t link::seed(const header& read, bit_run body) const
{
    std::vector<uint8_t> bits(read.body_bits());
    for (size_t place = 0; place < bits.size(); place++) {
        bits[place] = body.decisions[place].bit;
        if (read.channel) {
            const auto& whitening = channels[*read.channel].whitening;
            bits[place] ^= whitening[place % whitening.size()];
        }
    }
    return seed_of(bits);
}

// A right CRC leaves the register at zero, so it is run backwards from there.
uint32_t link::seed_of(const std::vector<uint8_t>& bits) const
{
    uint32_t state = 0;
    for (auto bit = bits.rbegin(); bit != bits.rend(); ++bit) {
        const uint32_t feedback = state & 1;
        state = (state ^ feedback * crc_polynomial) >> 1 | (feedback ^ *bit) << (crc_bits - 1);
    }
    return state;
}

// Says whether the CRC passes once some of the closest decisions go the other way.
bool link::can_repair(const header& read, bit_run body) const
{
    std::vector<uint32_t> reachable{seed(read, body)};
    for (const auto& flips : doubts(body, read.body_bits())) {
        const uint32_t change = seed_of(flips); // a CRC is linear
        for (size_t i = 0, count = reachable.size(); i < count; i++)
            reachable.push_back(reachable[i] ^ change);
    }
    return std::count(reachable.begin(), reachable.end(), public_seed);
}

} // namespace gr::rfsei::ble
