// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/binner.h>

#include <volk/volk.h>

#include <algorithm>

namespace gr::rfsei
{
namespace
{

// The DC estimate forgets over this many frames: a notch far narrower than a bin.
constexpr size_t dc_memory = 512;
constexpr size_t settling_frames = 4;
constexpr double wildest_jump = 1e10; // in power, which is beyond any receiver's range
constexpr double loudest = 1e30;
constexpr size_t piece_samples = 8192;

// Moves the sums to a row of `square`, and adds them to a row of `narrow` or else begins it.
RFSEI_FUSED void move_sums(reals* sums, size_t count, float* square, float* narrow, bool begins)
{
    unaligned_floats* bins = reinterpret_cast<unaligned_floats*>(narrow);
    for (size_t first = 0; first < count; first += 4) {
        floats fours;
        sum_fours(sums + first, fours);
        shuffle<0, 4, 1, 5, 2, 6, 3, 7>(fours, fours, fours);
        reinterpret_cast<unaligned_floats*>(square)[first / 4] = fours;
        for (size_t i = first; i < first + 4; i++) {
            bins[i] = begins ? sums[i].value : bins[i] + sums[i].value;
            sums[i].value = floats{};
        }
    }
}

} // namespace

binner::binner(size_t size, size_t hop) : d_fft(size), d_hop(hop), d_sums(size / lanes)
{
    require(hop >= 1 && hop <= size, "the hop must be from 1 to the FFT size");
}

size_t binner::frames_after(size_t count) const
{
    const size_t total = d_pending.size() / sizeof(sample) + count;
    return total < size() ? 0 : (total - size()) / d_hop + 1;
}

void binner::push(const void* samples, size_t count, sample* copy, const planes& out, size_t frame)
{
    const char* bytes = static_cast<const char*>(samples);
    const size_t length = count * sizeof(sample), carried = d_pending.size();
    const size_t end = frame + frames_after(count);
    copier copying(bytes, reinterpret_cast<char*>(copy));
    // Only the frames that begin in earlier samples need a copy to be contiguous.
    if (carried)
        d_pending.insert(d_pending.end(), bytes, bytes + std::min(count, size()) * sizeof(sample));
    size_t start = 0;
    for (; frame < end; frame++, start += d_hop * sizeof(sample)) {
        copying.allow(bytes + (start + size() * sizeof(sample) - carried));
        bin_frame(
            start < carried ? &d_pending[start] : bytes + (start - carried), copying, out, frame);
        if (frame % 4 == 3)
            store_sums(out, frame);
    }
    copying.finish(bytes + length);

    d_pending.resize(carried);
    d_pending.erase(d_pending.begin(), d_pending.begin() + std::min(start, carried));
    d_pending.insert(d_pending.end(), bytes + (std::max(start, carried) - carried), bytes + length);
}

void binner::push_packed(const int16_t* pairs,
                         size_t count,
                         float full_scale,
                         sample* copy,
                         const planes& out,
                         size_t frame)
{
    alignas(64) float piece[2 * piece_samples];
    for (size_t done = 0; done < count; done += piece_samples) {
        const size_t more = std::min(piece_samples, count - done), frames = frames_after(more);
        volk_16i_s32f_convert_32f(piece, pairs + 2 * done, full_scale, 2 * more);
        push(piece, more, copy + done, out, frame);
        frame += frames;
    }
}

void binner::finish(const sample* samples, const planes& out, size_t frame)
{
    copier nothing;
    bin_frame(samples, nothing, out, frame);
    store_sums(out, frame);
}

void binner::bin_frame(const void* samples, copier& copying, const planes& out, size_t frame)
{
    float* brief = out.brief + frame * (size() / 16);
    // The very first frame is transformed twice: once to learn the offset, and once without it.
    for (int pass = d_dc_frames ? 1 : 2; pass > 0; pass--) {
        const std::complex<double> mean = d_fft.begin(samples, dc(), copying);
        if (!(std::norm(mean) * size() < loudest)) { // one NaN or absurd value reaches every bin
            std::fill_n(brief, size() / 16, 0);
            return;
        }
        follow_dc(mean);
    }
    d_fft.end(d_sums.data(), brief, copying);
}

// A corrupt value would stay in the estimate for thousands of frames. It lies in two at most.
void binner::follow_dc(std::complex<double> error)
{
    const double usual = std::min(d_dc_errors[0], d_dc_errors[1]);
    d_dc_errors = {d_dc_errors[1], std::norm(error)};
    if (d_dc_frames >= settling_frames && std::norm(error) > wildest_jump * usual)
        return;
    d_dc_frames = std::min(d_dc_frames + 1, dc_memory);
    d_dc += error / double(d_dc_frames);
}

void binner::store_sums(const planes& out, size_t frame)
{
    move_sums(d_sums.data(),
              d_sums.size(),
              out.square + frame / 4 * (size() / 4),
              out.narrow + frame / 16 * size(),
              frame % 16 < 4);
}

} // namespace gr::rfsei
