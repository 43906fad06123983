// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/verdict.h>

namespace gr::rfsei::ble
{

struct sighting {
    double offset_hz;
    double start_s, stop_s;
    double slack_s; // how far each end may lie outside the signal
};

struct scale {
    size_t cells;   // of 32 us, which are averaged; a power of 2
    float contrast; // of the core's density over the higher flank's
};

// Powers by time and frequency. Columns go around a circle.
struct grid {
    std::vector<float> cells;
    size_t columns;

    size_t rows() const { return cells.size() / columns; }
    size_t wrapped(ptrdiff_t column) const
    {
        return (column % ptrdiff_t(columns) + columns) % columns;
    }
};

// Says where in an excerpt a packet may be: in patches about one symbol rate wide that stand above
// both their flanks.
class lookout
{
public:
    static constexpr double bin_hz = 250e3;

    // `bins` is a quick size of FFT, with about one bin for each `bin_hz`.
    lookout(const excerpt& whole, double bandwidth_hz, size_t bins);

    // Returns the places to look, clearest first. A narrow excerpt is one place at the briefest
    // scale, and none at the others.
    std::vector<sighting> sightings(double symbol_rate, scale size);

private:
    std::vector<sighting> patches(double symbol_rate, scale size);
    bool is_in_band(double offset_hz, double symbol_rate) const;
    void take_spectrogram();
    void sum_cells(size_t count);

    excerpt d_excerpt;
    double d_bandwidth_hz;
    grid d_power;
    size_t d_summed = 0; // cells in each of its rows; none until it is needed
    float d_loudest = 0; // of single cells
};

} // namespace gr::rfsei::ble
