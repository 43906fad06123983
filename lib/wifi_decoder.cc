// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_decoder.h>

#include <algorithm>
#include <cmath>

namespace gr::rfsei::wifi
{
namespace
{

constexpr float typical_level = 48; // of the soft value of a point beside its boundary
constexpr size_t most_repeats = 2, largest_depth = 6;
constexpr unsigned constraint_length = 7;
constexpr size_t service_bytes = 2, tail_bits = 6; // 17.3.5.2 and 17.3.5.3
constexpr float largest_level = viterbi::largest_branch / (2 * most_repeats);

// Writes the soft values of one axis, `depth` rows of `count`, and uses up `values`. The first bit
// is the sign, and each further one tells the inner half of what is left from the outer half.
RFSEI_VECTORISED void demap(float* __restrict values,
                            const float* gains,
                            size_t count,
                            unsigned depth,
                            float boundary,
                            float scale,
                            int16_t* __restrict soft)
{
    for (unsigned bit = 0; bit < depth; bit++, boundary /= 2, soft += count)
        for (size_t i = 0; i < count; i++) {
            const float level = values[i] * gains[i] * scale;
            soft[i] = int(std::min(largest_level, std::max(-largest_level, level)));
            values[i] = std::abs(values[i]) - boundary * gains[i];
        }
}

std::vector<uint8_t> pack(const std::vector<uint8_t>& bits)
{
    std::vector<uint8_t> bytes(bits.size() / 8);
    for (size_t byte = 0; byte < bytes.size(); byte++) {
        unsigned value = 0;
        for (unsigned bit = 0; bit < 8; bit++)
            value |= bits[8 * byte + bit] << bit;
        bytes[byte] = value;
    }
    return bytes;
}

} // namespace

size_t data_symbols(size_t length, size_t data_bits)
{
    require(data_bits > 0, "a symbol must carry bits");
    return (8 * (service_bytes + length) + tail_bits + data_bits - 1) / data_bits;
}

decoder::decoder(std::array<unsigned, 2> generators,
                 std::vector<uint32_t> data_carriers,
                 std::vector<sample> axes,
                 std::vector<uint32_t> places,
                 size_t width)
    : d_generators(generators), d_code(constraint_length, {generators[0], generators[1]}),
      d_carriers(std::move(data_carriers)), d_axes(std::move(axes)), d_places(places.size()),
      d_width(width)
{
    const size_t count = d_carriers.size();
    d_depth = cells() ? places.size() / cells() : 0;
    require(d_depth * cells() == places.size() &&
                (d_depth == 1 || d_depth == 2 || d_depth == 4 || d_depth == largest_depth),
            "each subcarrier of each symbol needs 1, 2, 4 or 6 places");
    require(count <= carriers && *std::max_element(d_carriers.begin(), d_carriers.end()) < carriers,
            "a subcarrier lies outside the symbol");
    require(width >= 2 && width <= 1 << 20 && width % 2 == 0,
            "a pattern has 1 to 2^19 pairs of bits");
    std::vector<size_t> uses(width);
    for (size_t i = 0; i < places.size(); i++) {
        require(places[i] < width && ++uses[places[i]] <= most_repeats,
                "a place lies outside the code, or is used more than twice");
        const size_t cell = i / d_depth;
        d_places[(cell / count * d_depth + i % d_depth) * count + cell % count] = places[i];
    }
}

std::vector<uint8_t> decoder::decode(const spectrum* symbols,
                                     size_t rows,
                                     const spectrum_gains& gains,
                                     size_t bit_count) const
{
    const size_t count = d_carriers.size(), patterns = (2 * bit_count + d_width - 1) / d_width;
    require(patterns * d_axes.size() <= rows, "there are too few symbols for that many bits");
    float used[carriers], values[2 * carriers], power = 0;
    for (size_t i = 0; i < count; i++) {
        used[i] = gains[d_carriers[i]];
        power += used[i] * used[i];
    }
    const unsigned axes = std::min(d_depth, 2u), depth = d_depth / axes;
    const float step = std::sqrt(3.0f / axes / ((1 << 2 * depth) - 1));
    const float boundary = (1 << (depth - 1)) * step,
                scale = typical_level * count / (step * power);

    std::vector<int16_t> soft(patterns * d_width);
    int16_t row[largest_depth * carriers];
    for (size_t n = 0; n < patterns * d_axes.size(); n++) {
        const sample undo = -std::conj(d_axes[n % d_axes.size()]); // a positive value is a 1
        for (size_t i = 0; i < count; i++) {
            const sample value = symbols[n][d_carriers[i]] * undo;
            values[i] = value.real();
            values[count + i] = value.imag();
        }
        for (unsigned axis = 0; axis < axes; axis++)
            demap(values + axis * count,
                  used,
                  count,
                  depth,
                  boundary,
                  scale,
                  &row[axis * depth * count]);
        int16_t* code = &soft[n / d_axes.size() * d_width];
        const uint32_t* places = &d_places[n % d_axes.size() * d_depth * count];
        for (size_t i = 0; i < d_depth * count; i++)
            code[places[i]] += row[i];
    }
    std::vector<uint8_t> bits((bit_count + 7) / 8 * 8);
    d_code.decode(soft.data(), bit_count, viterbi::ends::terminated, bits.data());
    return pack(bits);
}

std::vector<uint8_t> decoder::decode_frame(const spectrum* symbols,
                                           size_t rows,
                                           const spectrum_gains& gains,
                                           size_t length) const
{
    auto bytes = decode(symbols, rows, gains, 8 * (service_bytes + length) + tail_bits);
    // The service field starts with zeros, which lay bare seven bits of x^7 + x^4 + 1 (17.3.5.5).
    unsigned mask = bytes[0] & 0x7F;
    for (uint8_t& byte : bytes) {
        for (unsigned bit = 7; bit < 15; bit += 4)
            mask |= ((mask >> (bit - 7) ^ mask >> (bit - 4)) & 0xF) << bit;
        byte ^= mask;
        mask >>= 8;
    }
    return {bytes.begin() + service_bytes, bytes.end() - 1};
}

uint64_t
decoder::decode_word(const spectrum* symbols, size_t rows, const spectrum_gains& gains) const
{
    require(d_depth == 1 && d_width / 2 + constraint_length <= 64, "that is no signal field");
    const auto bytes = decode(symbols, rows, gains, d_width / 2);
    uint64_t word = 0;
    for (size_t i = 0; i < bytes.size(); i++)
        word |= uint64_t(bytes[i]) << 8 * i;
    return word;
}

float decoder::correlate(const spectrum* symbols,
                         uint64_t word,
                         const spectrum_gains* weights) const
{
    uint64_t codes[2] = {}; // each generator's output
    for (size_t output = 0; output < 2; output++)
        for (unsigned age = 0; age < constraint_length; age++)
            codes[output] ^= (d_generators[output] >> (constraint_length - 1 - age) & 1) * word
                             << age;
    float sum = 0;
    const uint32_t* place = d_places.data();
    for (size_t n = 0; n < d_axes.size(); n++)
        for (const uint32_t k : d_carriers) {
            const int sign = 2 * int(codes[*place % 2] >> *place / 2 & 1) - 1;
            sum += (symbols[n][k] * std::conj(d_axes[n])).real() * sign *
                   (weights ? (*weights)[k] : 1);
            place++;
        }
    return sum;
}

float decoder::match(const spectrum* symbols, uint64_t word) const
{
    float power = 0;
    for (size_t n = 0; n < d_axes.size(); n++)
        for (const uint32_t k : d_carriers)
            power += std::norm(symbols[n][k]);
    return power ? std::pow(correlate(symbols, word, nullptr), 2) / (power * cells()) : 0;
}

} // namespace gr::rfsei::wifi
