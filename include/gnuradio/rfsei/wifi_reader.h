// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/correlator.h>
#include <gnuradio/rfsei/wifi_decoder.h>
#include <gnuradio/rfsei/wifi_demodulator.h>

#include <map>
#include <optional>

namespace gr::rfsei
{

// Reads a run of OFDM packets at 20 MS/s, as far as that needs no judgement: their timing, their
// first symbols, L-SIG, and the FCS of those that L-SIG shows to be legacy packets.
class wifi_reader
{
public:
    static constexpr size_t header_symbols = 6;

    struct mode {
        wifi_decoder decoder;
        float least_snr; // below which decoding would be wasted
        bool is_legacy;  // for sure; later formats pose as one of the rates
    };

    // The samples that hold both long symbols, and the frequencies to try, in cycles per sample.
    struct window {
        size_t first, stop;
        std::vector<double> frequencies;
    };

    struct reading {
        size_t start = 0; // of the first long symbol
        double frequency = 0;
        float score = 0; // of the long symbol that matches worse
        // The rest is read only if the score is high enough.
        wifi_demodulator::link link{};
        std::array<sample, header_symbols * wifi_demodulator::carriers> symbols{};
        uint32_t l_sig = 0;
        std::optional<bool> frame_checks; // empty if that was not tried
    };

    // `modes` are by the RATE field.
    wifi_reader(correlator training,
                wifi_demodulator demodulator,
                wifi_decoder signal,
                std::map<uint32_t, mode> modes,
                float least_score);

    // Windows are in order of time. One that lies within a frame that checked gets a score of 0.
    std::vector<reading>
    read(const sample* samples, size_t count, const std::vector<window>& windows) const;

    // Says whether the FCS holds in the frame that L-SIG announces. Missing samples are zeros.
    bool frame_checks(
        const sample* samples, size_t count, size_t start, double frequency, uint32_t l_sig) const;

private:
    reading synchronise(const sample* samples, size_t count, const window& where) const;
    const mode* mode_of(uint32_t l_sig) const;

    correlator d_training;
    wifi_demodulator d_demodulator;
    wifi_decoder d_signal;
    std::map<uint32_t, mode> d_modes;
    float d_least_score;
};

} // namespace gr::rfsei
