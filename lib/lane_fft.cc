// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/lane_fft.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

namespace gr::rfsei
{
namespace
{

constexpr size_t cached_values = 256; // fit the first cache, and so take their passes together

// Writes the transform of `x`, which it may spoil, at every `stride` of `out`.
RFSEI_INLINED void
butterfly(values* x, size_t radix, const sample* roots, values* out, size_t stride)
{
    if (radix == 2) {
        out[0] = x[0] + x[1];
        out[stride] = x[0] - x[1];
    } else if (radix == 4) {
        const values even = x[0] + x[2], odd = x[1] + x[3];
        const values direct = x[0] - x[2], turned = times_minus_j(x[1] - x[3]);
        out[0] = even + odd;
        out[stride] = direct + turned;
        out[2 * stride] = even - odd;
        out[3 * stride] = direct - turned;
    } else { // an odd radix, whose opposite bins share their sums
        values total = x[0];
        for (size_t n = 1; 2 * n < radix; n++) {
            const values sum = x[n] + x[radix - n];
            x[radix - n] = times_minus_j(x[radix - n] - x[n]);
            x[n] = sum;
            total = total + sum;
        }
        out[0] = total;
        for (size_t k = 1; 2 * k < radix; k++) {
            values cosines = x[0], sines = {};
            for (size_t n = 1, root = k; 2 * n < radix; n++) {
                cosines = cosines + x[n] * roots[root].real();
                sines = sines + x[radix - n] * roots[root].imag();
                root = root + k < radix ? root + k : root + k - radix;
            }
            out[k * stride] = cosines + sines;
            out[(radix - k) * stride] = cosines - sines;
        }
    }
}

// Joins each `radix` transforms in a row into one, by decimation in time.
RFSEI_INLINED void
join(const lane_fft::pass& pass, size_t radix, values* x, values* data, size_t count)
{
    const size_t part = pass.twiddles.size() / (radix - 1);
    const sample* roots = pass.roots.data();
    for (values* end = data + count; data != end; data += radix * part) {
        for (size_t n = 0; n < radix; n++)
            x[n] = {data[n * part].real, data[n * part].imag};
        butterfly(x, radix, roots, data, part);
        const sample* twiddles = pass.twiddles.data() + radix - 1;
        for (size_t k = 1; k < part; k++) {
            x[0] = {data[k].real, data[k].imag};
            for (size_t n = 1; n < radix; n++)
                x[n] = data[k + n * part] * *twiddles++;
            butterfly(x, radix, roots, data + k, part);
        }
    }
}

template <size_t radix>
RFSEI_INLINED void join_unrolled(const lane_fft::pass& pass, values* data, size_t count)
{
    values x[radix];
    join(pass, radix, x, data, count);
}

RFSEI_FUSED void run(const lane_fft::pass& pass, values* data, size_t count)
{
    switch (pass.radix) {
    case 2:
        return join_unrolled<2>(pass, data, count);
    case 3:
        return join_unrolled<3>(pass, data, count);
    case 4:
        return join_unrolled<4>(pass, data, count);
    case 5:
        return join_unrolled<5>(pass, data, count);
    case 7:
        return join_unrolled<7>(pass, data, count);
    default:
        join(pass, pass.radix, std::vector<values>(pass.radix).data(), data, count);
    }
}

// `begin` runs the passes from `end` on, over each part of the data just before it is needed.
template <typename Begin>
void transform(
    const lane_fft::pass* first, const lane_fft::pass* end, values* data, size_t size, Begin begin)
{
    if (size > cached_values) {
        for (size_t part = size / first->radix, n = 0; n < first->radix; n++)
            transform(first + 1, end, data + n * part, part, begin);
        end = first + 1;
    } else {
        begin(data, size);
    }
    while (end != first)
        run(*--end, data, size);
}

// The first pass, of radix 4, which weighs its input on the way in.
RFSEI_FUSED void weigh_and_join(const values* source,
                                size_t stride,
                                const sample* weights,
                                const uint32_t* indices,
                                values* out,
                                size_t count)
{
    for (size_t place = 0; place < count; place += 4) {
        values x[4];
        for (size_t n = 0; n < 4; n++)
            x[n] = source[indices[place + n] * stride] * weights[indices[place + n]];
        butterfly(x, 4, nullptr, out + place, 1);
    }
}

size_t next_radix(size_t size)
{
    for (size_t factor = 3; factor <= size; factor += 2)
        if (size % factor == 0)
            return factor;
    return size % 3 == 2 ? 2 : 4; // an odd power of two, or an even one
}

lane_fft::plan make_plan(size_t size)
{
    lane_fft::plan plan{{}, {0}, std::vector<uint32_t>(size)};
    for (size_t left = size; left > 1;) {
        lane_fft::pass pass{next_radix(left), {}, {}};
        const size_t part = left / pass.radix, placed = plan.places.size();
        for (size_t n = 0; n < pass.radix; n++)
            pass.roots.push_back(phasor(-double(n) / pass.radix));
        for (size_t k = 0; k < part; k++)
            for (size_t n = 1; n < pass.radix; n++)
                pass.twiddles.push_back(phasor(-double(k * n) / left));
        for (size_t i = 0; i < placed * (pass.radix - 1); i++)
            plan.places.push_back(plan.places[i] + part);
        plan.passes.push_back(std::move(pass));
        left = part;
    }
    for (size_t index = 0; index < size; index++)
        plan.indices[plan.places[index]] = index;
    return plan;
}

const lane_fft::plan& shared_plan(size_t size)
{
    require(size >= 1 && size <= lane_fft::max_size, "a transform must have 1 to 2^22 points");
    static std::mutex mutex;
    static std::map<size_t, lane_fft::plan> plans;
    const std::lock_guard lock(mutex);
    const auto found = plans.find(size);
    return found != plans.end() ? found->second : plans[size] = make_plan(size);
}

RFSEI_FUSED void pack(const per_lane<const sample*> rows,
                      size_t length,
                      const sample* window,
                      const uint32_t* places,
                      values* out)
{
    size_t n = 0;
    for (; n + lanes / 2 <= length; n += lanes / 2) {
        floats parts[lanes];
        for (size_t lane = 0; lane < lanes; lane++)
            parts[lane] = *reinterpret_cast<const unaligned_floats*>(rows[lane] + n);
        transpose(parts);
#pragma GCC unroll 4
        for (size_t i = 0; i < lanes / 2; i++) {
            const values plain{parts[2 * i], parts[2 * i + 1]};
            if (window)
                out[places[n + i]] = plain * window[n + i];
            else
                out[places[n + i]] = {plain.real, plain.imag};
        }
    }
    for (; n < length; n++)
        for (size_t lane = 0; lane < lanes; lane++) {
            const sample value = window ? rows[lane][n] * window[n] : rows[lane][n];
            out[places[n]].real[lane] = value.real();
            out[places[n]].imag[lane] = value.imag();
        }
}

} // namespace

lane_fft::lane_fft(size_t size)
    : d_size(size), d_plan(shared_plan(size)), d_places(d_plan.places.data()),
      d_values(new values[size])
{
}

void lane_fft::execute()
{
    const pass* passes = d_plan.passes.data();
    transform(passes, passes + d_plan.passes.size(), out(), d_size, [](values*, size_t) {});
}

void lane_fft::execute(const values* source, size_t stride, const sample* weights)
{
    require(d_size % 4 == 0, "a weighted transform must have a multiple of 4 points");
    transform(d_plan.passes.data(),
              &d_plan.passes.back(),
              out(),
              d_size,
              [&](values* part, size_t count) {
                  weigh_and_join(
                      source, stride, weights, &d_plan.indices[part - out()], part, count);
              });
}

void lane_fft::load(const sample* samples,
                    size_t count,
                    const per_lane<ptrdiff_t>& starts,
                    const std::vector<sample>& window)
{
    require(window.size() <= d_size, "a window must fit the transform");
    const ptrdiff_t length = window.empty() ? d_size : window.size();
    per_lane<const sample*> rows;
    const sample* silence = nullptr;
    for (size_t lane = 0; lane < lanes; lane++) {
        const auto first = std::clamp<ptrdiff_t>(-starts[lane], 0, length);
        const auto last = std::clamp<ptrdiff_t>(ptrdiff_t(count) - starts[lane], first, length);
        if (last - first == length) {
            rows[lane] = samples + starts[lane];
        } else if (last == first && silence) {
            rows[lane] = silence;
        } else {
            if (!d_padded)
                d_padded.reset(new float[2 * lanes * d_size]);
            sample* row = reinterpret_cast<sample*>(d_padded.get()) + lane * length;
            std::memset(static_cast<void*>(row), 0, length * sizeof(sample));
            rows[lane] = row;
            if (last > first)
                std::copy_n(samples + starts[lane] + first, last - first, row + first);
            else
                silence = rows[lane];
        }
    }
    if (size_t(length) < d_size)
        std::fill_n(out(), d_size, values{});
    pack(rows, length, window.empty() ? nullptr : window.data(), d_places, out());
}

} // namespace gr::rfsei
