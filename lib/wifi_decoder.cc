// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_decoder.h>

#include <algorithm>
#include <cmath>

namespace gr::rfsei
{
namespace
{

constexpr float typical_level = 48; // of the soft value of a point beside its boundary
constexpr size_t most_repeats = 2;
constexpr size_t service_bytes = 2, tail_bits = 6; // IEEE 802.11-2020, 17.3.5.2 and 17.3.5.3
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

wifi_decoder::wifi_decoder(viterbi code,
                           std::vector<uint32_t> carriers,
                           std::vector<sample> axes,
                           std::vector<uint32_t> places,
                           size_t width)
    : d_code(std::move(code)), d_carriers(std::move(carriers)), d_axes(std::move(axes)),
      d_places(places.size()), d_width(width)
{
    const size_t count = d_carriers.size(), cells = count * d_axes.size();
    d_depth = cells ? places.size() / cells : 0;
    require(d_depth * cells == places.size() &&
                (d_depth == 1 || d_depth == 2 || d_depth == 4 || d_depth == 6),
            "each subcarrier of each symbol needs 1, 2, 4 or 6 places");
    require(d_code.outputs() == 2 && width % 2 == 0, "the code's rate is 1/2");
    require(width >= 2 && width <= 1 << 20, "a pattern has 2 to 2^20 bits");
    std::vector<size_t> uses(width);
    for (size_t i = 0; i < places.size(); i++) {
        require(places[i] < width && ++uses[places[i]] <= most_repeats,
                "a place lies outside the code, or is used more than twice");
        const size_t cell = i / d_depth;
        d_places[(cell / count * d_depth + i % d_depth) * count + cell % count] = places[i];
    }
}

std::vector<uint8_t> wifi_decoder::decode(
    const sample* symbols, size_t rows, const float* gains, size_t size, size_t bit_count) const
{
    const size_t count = d_carriers.size(), patterns = (2 * bit_count + d_width - 1) / d_width;
    require(patterns * d_axes.size() <= rows, "there are too few symbols for that many bits");
    std::vector<float> work(3 * count);
    float *used = work.data(), *values = used + count, power = 0;
    for (size_t i = 0; i < count; i++) {
        require(d_carriers[i] < size, "a subcarrier lies outside the symbol");
        used[i] = gains[d_carriers[i]];
        power += used[i] * used[i] / count;
    }
    const unsigned axes = std::min(d_depth, 2u), depth = d_depth / axes;
    const float step = std::sqrt(3.0f / axes / ((1 << 2 * depth) - 1));
    const float boundary = (1 << (depth - 1)) * step, scale = typical_level / (step * power);

    std::vector<int16_t> soft(patterns * d_width), row(d_depth * count);
    for (size_t n = 0; n < patterns * d_axes.size(); n++, symbols += size) {
        const sample undo = -std::conj(d_axes[n % d_axes.size()]); // a positive value is a 1
        for (size_t i = 0; i < count; i++) {
            const sample value = symbols[d_carriers[i]] * undo;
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
        const uint32_t* places = &d_places[n % d_axes.size() * row.size()];
        for (size_t i = 0; i < row.size(); i++)
            code[places[i]] += row[i];
    }
    std::vector<uint8_t> bits((bit_count + 7) / 8 * 8);
    d_code.decode(soft.data(), bit_count, viterbi::ends::terminated, bits.data());
    return pack(bits);
}

size_t wifi_decoder::frame_symbols(size_t length) const
{
    return (2 * (8 * (service_bytes + length) + tail_bits) + d_width - 1) / d_width;
}

std::vector<uint8_t> wifi_decoder::decode_frame(
    const sample* symbols, size_t rows, const float* gains, size_t size, size_t length) const
{
    auto bytes = decode(symbols, rows, gains, size, 8 * (service_bytes + length) + tail_bits);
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

} // namespace gr::rfsei
