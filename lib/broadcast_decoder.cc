// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/broadcast_decoder.h>
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/lanes.h>

#include <algorithm>
#include <numeric>

namespace gr::rfsei
{
namespace
{

constexpr int crc_bits = 16;
constexpr double loop_deviations = 2.5;

const float* soft_bits(const matrix& blocks, size_t block)
{
    return reinterpret_cast<const float*>(blocks[block]);
}

matrix with_their_sum(const matrix& symbols)
{
    matrix blocks(symbols.rows() + 1, symbols.columns());
    std::copy_n(symbols.data(), symbols.size(), blocks.data());
    for (size_t block = 0; block < symbols.rows(); block++)
        for (size_t i = 0; i < symbols.columns(); i++)
            blocks[symbols.rows()][i] += symbols[block][i];
    return blocks;
}

// One strong block makes the plain sum agree too, so the first must also be like the rest.
bool is_loop(const matrix& blocks)
{
    const float *first = soft_bits(blocks, 0), *all = soft_bits(blocks, blocks.rows() - 1);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < 2 * blocks.columns(); i++) {
        const double product = double(first[i]) * (all[i] - first[i]);
        sum += product, squares += product * product;
    }
    return sum > loop_deviations * std::sqrt(squares);
}

RFSEI_FUSED void
add_signed(const float* soft, const float* signs, size_t count, float* __restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += soft[i] * signs[i];
}

} // namespace

// Chernoff's bound, at a few slopes.
double chance_of_agreeing(const std::vector<float>& values, double agreement)
{
    double squares = 0, least = 0;
    for (const double value : values)
        squares += value * value;
    for (const double steepness : {1.0, 1.3, 1.7, 2.2, 3.0}) {
        const double slope = steepness * agreement / squares;
        double exponent = -slope * agreement;
        for (const float value : values) {
            const float scaled = std::abs(slope * value);
            exponent += scaled + std::log(0.5f + 0.5f * std::exp(-2 * scaled)); // log cosh
        }
        least = std::min(least, exponent);
    }
    return agreement > 0 ? std::exp(least) : 1;
}

// A wrong way can pass the CRC too, and then gives a wrong frame number. So ways are ranked, by
// their agreement times their weight.
struct broadcast_decoder::attempt {
    size_t way;
    std::vector<float> soft; // of each of the encoder's bits
    double weight;
    double highest_rank; // which it has if every bit agrees
};

broadcast_decoder::broadcast_decoder(broadcast_code code,
                                     std::vector<way> ways,
                                     std::vector<float> flips)
    : d_code(std::move(code)), d_ways(std::move(ways)), d_flips(std::move(flips)),
      d_length(d_code.syndromes.size() * d_code.decoder.outputs())
{
    require(d_length && d_code.signs.size() == d_code.syndromes.size() * d_length,
            "each bit of a word must have a syndrome, and a sign for each of the encoder's");
    for (const size_t source : d_code.sources)
        require(source < d_length, "each source must be one of the encoder's bits");
}

// Returns the most promising first.
std::vector<broadcast_decoder::attempt>
broadcast_decoder::attempts(const matrix& blocks, const std::vector<float>& scrambling) const
{
    const size_t bits = 2 * blocks.columns(), places = scrambling.size() / bits;
    std::vector<float> gathered(blocks.rows() * places * d_length); // [block][place][encoder's bit]
    std::vector<double> energies;
    for (size_t block = 0; block < blocks.rows(); block++) {
        energies.push_back(energy(blocks[block], blocks.columns()));
        for (size_t place = 0, sent = 0; place < places; place++)
            for (size_t i = 0; i < bits; i++, sent++)
                gathered[(block * places + place) * d_length + d_code.sources[sent]] +=
                    soft_bits(blocks, block)[i] * scrambling[sent];
    }
    const double sum_weight = is_loop(blocks) ? 1 : 0.5;
    std::vector<attempt> all;
    for (size_t index = 0; index < d_ways.size(); index++) {
        std::vector<float> soft(d_length);
        double total = 1e-300, weight = 1, sizes = 0;
        for (const auto& [block, place, flips] : d_ways[index]) {
            require(block < blocks.rows() && place < places && flips < d_flips.size() / d_length,
                    "each term must have a block, a place and its flips");
            const float* own = &gathered[(block * places + place) * d_length];
            add_signed(own, &d_flips[flips * d_length], d_length, soft.data());
            total += energies[block];
            weight = block + 1 == blocks.rows() ? sum_weight : weight;
        }
        for (const float value : soft)
            sizes += std::abs(value);
        weight /= std::sqrt(total);
        if (std::isfinite(sizes * weight))
            all.push_back({index, std::move(soft), weight, sizes * weight});
    }
    std::stable_sort(all.begin(), all.end(), [](const attempt& a, const attempt& b) {
        return a.highest_rank > b.highest_rank;
    });
    return all;
}

// Returns 0 for a word that fails the CRC.
double broadcast_decoder::agreement(const attempt& tried,
                                    const std::vector<uint8_t>& word,
                                    uint16_t mask) const
{
    for (size_t bit = 0; bit < word.size(); bit++)
        mask ^= word[bit] * d_code.syndromes[bit];
    if (mask)
        return 0;
    std::vector<float> terms = tried.soft;
    for (size_t bit = 0; bit < word.size(); bit++)
        for (size_t i = 0; word[bit] && i < d_length; i++)
            terms[i] *= d_code.signs[bit * d_length + i];
    return std::accumulate(terms.begin(), terms.end(), 0.0);
}

bool broadcast_decoder::is_beyond_chance(const matrix& blocks,
                                         const way& terms,
                                         double agreement,
                                         double false_chance) const
{
    const int payload_bits = int(d_code.syndromes.size()) - crc_bits;
    const double allowed = std::ldexp(false_chance / d_ways.size(), -payload_bits);
    std::vector<float> values;
    double squares = 0;
    for (const auto& [block, place, flips] : terms) {
        values.insert(values.end(), soft_bits(blocks, block), soft_bits(blocks, block + 1));
        squares += energy(blocks[block], blocks.columns());
    }
    // Hoeffding's bound is never the lower one, but is enough for most cells and costs nothing.
    return std::exp(-agreement * agreement / (2 * squares)) <= allowed ||
           chance_of_agreeing(values, agreement) <= allowed;
}

std::optional<broadcast_decoder::message>
broadcast_decoder::decode(const matrix& symbols,
                          const std::vector<float>& scrambling,
                          uint16_t mask,
                          double false_chance) const
{
    require(symbols.size() && scrambling.size() == d_code.sources.size(),
            "there must be symbols, and a sign for each source");
    const matrix blocks = with_their_sum(symbols);
    std::optional<message> best;
    double best_rank = 0, best_agreement = 0;
    for (const attempt& tried : attempts(blocks, scrambling)) {
        if (tried.highest_rank <= best_rank)
            break;
        auto word = d_code.decoder.decode(tried.soft, viterbi::ends::tail_biting);
        if (const double agreed = agreement(tried, word, mask); agreed * tried.weight > best_rank) {
            best = {std::move(word), tried.way};
            best_rank = agreed * tried.weight, best_agreement = agreed;
        }
    }
    return best && is_beyond_chance(blocks, d_ways[best->way], best_agreement, false_chance)
               ? best
               : std::nullopt;
}

} // namespace gr::rfsei
