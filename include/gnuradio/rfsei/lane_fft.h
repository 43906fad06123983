// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/lanes.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace gr::rfsei
{

// Eight unscaled forward transforms side by side, in place.
//
// Lanes need no shuffling between passes, and what follows a transform stays vectorised whatever
// its order of bins. Any size works, but each prime factor above 7 costs in proportion to itself.
class lane_fft
{
public:
    static constexpr size_t max_size = 1 << 22;

    explicit lane_fft(size_t size);

    size_t size() const { return d_size; }
    values& in(size_t index) { return d_values[d_places[index]]; }
    // Inputs given this way round make the transform an inverse one.
    values& inverse_in(size_t bin) { return in(bin ? d_size - bin : 0); }
    const uint32_t* places() const { return d_places; } // in out(), of each input
    values* out() { return d_values.get(); }
    void execute();
    // Transforms source[n * stride] * weights[n] in place of the input. The size must divide by 4.
    void execute(const values* source, size_t stride, const sample* weights);

    // Fills each lane from samples[start...], with zeros wherever that lies outside [0, count).
    // A window multiplies the input, and pads it with zeros if it is shorter than the transform.
    void load(const sample* samples,
              size_t count,
              const per_lane<ptrdiff_t>& starts,
              const std::vector<sample>& window = {});

    struct pass {
        size_t radix;
        std::vector<sample> roots;    // of unity, of the radix's order
        std::vector<sample> twiddles; // [place in a part][part, from the second on]
    };

    struct plan {
        std::vector<pass> passes;      // the last to run comes first
        std::vector<uint32_t> places;  // of each input
        std::vector<uint32_t> indices; // of the input at each place
    };

private:
    size_t d_size;
    const plan& d_plan;
    const uint32_t* d_places;
    std::unique_ptr<values[]> d_values;
    std::unique_ptr<float[]> d_padded; // rows that reach outside the samples
};

// Returns the starts of evenly spaced windows, from the one numbered `first` on.
inline per_lane<ptrdiff_t> spaced(size_t first, size_t spacing, ptrdiff_t origin = 0)
{
    per_lane<ptrdiff_t> starts;
    for (size_t lane = 0; lane < lanes; lane++)
        starts[lane] = origin + ptrdiff_t((first + lane) * spacing);
    return starts;
}

} // namespace gr::rfsei
