// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/common.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gr::rfsei
{

// Copies bytes a little at a time from inside other loops, so that the wait for memory overlaps
// with their arithmetic. Most of the copy is never read, so it bypasses the cache where it can.
class copier
{
public:
    copier() = default;

    copier(const void* from, size_t count, void* to)
        : d_from(static_cast<const char*>(from)), d_end(d_from + count),
          d_to(static_cast<char*>(to))
    {
        copy(std::min(count, -reinterpret_cast<uintptr_t>(to) % cache_line));
    }

    // Copies two more lines, and asks for those that the next frame needs.
    [[gnu::always_inline]] void step()
    {
        if (d_end - d_from < step_size)
            return;
        __builtin_prefetch(d_from + lookahead, 0, 2);
        __builtin_prefetch(d_from + lookahead + cache_line, 0, 2);
#ifdef __SSE2__
        for (int i = 0; i < step_size; i += sizeof(__m128i))
            _mm_stream_si128(reinterpret_cast<__m128i*>(d_to + i),
                             _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(d_from + i)));
        d_from += step_size;
        d_to += step_size;
#else
        copy(step_size);
#endif
    }

    void finish()
    {
        copy(d_end - d_from);
#ifdef __SSE2__
        _mm_sfence();
#endif
    }

private:
    static constexpr int cache_line = 64, step_size = 2 * cache_line, lookahead = 12288;

    void copy(size_t count)
    {
        d_to = std::copy_n(d_from, count, d_to);
        d_from += count;
    }

    const char* d_from = nullptr;
    const char* d_end = nullptr;
    char* d_to = nullptr;
};

} // namespace gr::rfsei
