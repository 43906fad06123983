// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/fft.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

namespace gr::rfsei
{
namespace
{

fftwf_complex* raw(volk::vector<sample>& buffer)
{
    return reinterpret_cast<fftwf_complex*>(buffer.data());
}

size_t checked(size_t size)
{
    require(size >= 1 && size <= fft::max_size, "an FFT has 1 to 2^24 points");
    return size;
}

} // namespace

fft::fft(size_t size, direction way) : d_in(checked(size)), d_out(size)
{
    static std::mutex mutex;
    static std::map<std::pair<size_t, direction>, fftwf_plan> plans;

    const std::lock_guard lock(mutex);
    if (plans.empty())
        fftwf_make_planner_thread_safe(); // GNU Radio's own blocks plan from other threads
    auto& plan = plans[{size, way}];
    // Measured plans would differ from run to run, and so would the last bits of every result.
    if (!plan)
        plan = fftwf_plan_dft_1d(size, raw(d_in), raw(d_out), way, FFTW_ESTIMATE);
    d_plan = plan;
}

void fft::execute()
{
    fftwf_execute_dft(d_plan, raw(d_in), raw(d_out));
}

void fft::load(const sample* samples, size_t count, ptrdiff_t start)
{
    const ptrdiff_t size = d_in.size();
    const auto first = std::clamp<ptrdiff_t>(-start, 0, size);
    const auto last = std::clamp<ptrdiff_t>(ptrdiff_t(count) - start, first, size);
    // A loop that fills with complex zeros is many times slower.
    std::memset(static_cast<void*>(in()), 0, first * sizeof(sample));
    if (last > first)
        std::copy(samples + start + first, samples + start + last, in() + first);
    std::memset(static_cast<void*>(in() + last), 0, (size - last) * sizeof(sample));
}

} // namespace gr::rfsei
