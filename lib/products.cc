// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lanes.h>
#include <gnuradio/rfsei/products.h>

namespace gr::rfsei
{
namespace
{

RFSEI_FUSED void
multiply(const sample* in, const sample* other, size_t count, sample* __restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] * std::conj(other[i]);
}

RFSEI_FUSED sample sum_products(const sample* in, const sample* other, size_t count)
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

} // namespace

void times_conjugate(const sample* in, const sample* other, size_t count, sample* out)
{
    multiply(in, other, count, out);
}

sample dot(const sample* in, const sample* other, size_t count)
{
    return sum_products(in, other, count);
}

} // namespace gr::rfsei
