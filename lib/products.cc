// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/products.h>

#include <numeric>

namespace gr::rfsei
{
namespace
{

RFSEI_VECTORISED void
multiply(const sample* in, const sample* other, size_t count, sample* __restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] * std::conj(other[i]);
}

RFSEI_VECTORISED sample sum_products(const sample* in, const sample* other, size_t count)
{
    floats direct = {}, crossed = {};
    size_t i = 0;
    for (; i + lanes / 2 <= count; i += lanes / 2) {
        const floats a = *reinterpret_cast<const unaligned_floats*>(in + i);
        const floats b = *reinterpret_cast<const unaligned_floats*>(other + i);
        floats swapped;
        shuffle<1, 0, 3, 2, 5, 4, 7, 6>(a, a, swapped);
        direct += a * b;
        crossed += swapped * b;
    }
    sample sum = 0;
    for (size_t lane = 0; lane < lanes; lane += 2)
        sum += sample(direct[lane] + direct[lane + 1], crossed[lane] - crossed[lane + 1]);
    for (; i < count; i++)
        sum += in[i] * std::conj(other[i]);
    return sum;
}

RFSEI_VECTORISED power_sums add_up_powers(const sample* in, size_t count)
{
    per_lane<double> plain{}, squared{};
    const auto add = [&](size_t first, size_t used) {
        for (size_t lane = 0; lane < used; lane++) {
            const double level = std::norm(in[first + lane]);
            plain[lane] += level;
            squared[lane] += level * level;
        }
    };
    for (size_t first = 0; first + lanes <= count; first += lanes)
        add(first, lanes);
    add(count - count % lanes, count % lanes);
    return {std::reduce(plain.begin(), plain.end()), std::reduce(squared.begin(), squared.end())};
}

} // namespace

void times_conjugate(const sample* in, const sample* other, size_t count, sample* out)
{
    multiply(in, other, count, out);
}

sample dot(const sample* in, const sample* other, size_t count)
{
    return sum_products(in, other, count);
}

power_sums sum_powers(const sample* in, size_t count)
{
    return add_up_powers(in, count);
}

} // namespace gr::rfsei
