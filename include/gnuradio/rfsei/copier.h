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
    copier(const char* from = nullptr, char* to = nullptr) : d_from(from), d_end(from), d_to(to) {}

    // Lets the steps go on up to here. Staying near the loops' own reading keeps it in the cache.
    void allow(const char* end)
    {
        d_end = std::max(d_end, end);
        if (const size_t odd = -reinterpret_cast<uintptr_t>(d_to) % cache_line)
            copy(std::min<size_t>(d_end - d_from, odd));
    }

    // Copies one more line, and asks for one that the next frame needs.
    [[gnu::always_inline]] void step()
    {
        if (d_end - d_from < cache_line)
            return;
        __builtin_prefetch(d_from + lookahead, 0, 2);
#ifdef __SSE2__
        for (int i = 0; i < cache_line; i += sizeof(__m128i))
            _mm_stream_si128(reinterpret_cast<__m128i*>(d_to + i),
                             _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(d_from + i)));
        d_from += cache_line;
        d_to += cache_line;
#else
        copy(cache_line);
#endif
    }

    void finish(const char* end)
    {
        copy(end - d_from);
#ifdef __SSE2__
        _mm_sfence();
#endif
    }

private:
    static constexpr int cache_line = 64, lookahead = 12288;

    void copy(size_t count)
    {
        d_to = std::copy_n(d_from, count, d_to);
        d_from += count;
    }

    const char* d_from;
    const char* d_end;
    char* d_to;
};

} // namespace gr::rfsei
