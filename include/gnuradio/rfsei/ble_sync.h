// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/ble_lookout.h>
#include <gnuradio/rfsei/correlator.h>
#include <gnuradio/rfsei/resampler.h>

#include <optional>

// Finds where packets start, and locks to their carriers.
namespace gr::rfsei::ble
{

constexpr size_t oversampling = 2;
constexpr size_t padding = 16 * oversampling;
// In symbol rates: the channel filter's flat part, and the noise that it lets through.
constexpr double passband = 1.1, noise_bandwidth = 1.31;
constexpr float silence = 1e-12f;

// One way to send a body's bits.
struct coding {
    size_t spreading;             // symbols per bit
    size_t overhead;              // a packet's other symbols
    std::vector<uint8_t> trellis; // as gfsk_decoder::decode() takes it
};

// Symbols that a packet may start with.
struct pattern {
    std::vector<uint8_t> preamble;
    double delay; // of the waveform, in samples
    std::vector<sample> waveform;
};

struct phy {
    double symbol_rate, bandwidth_hz;
    std::vector<coding> codings;   // by the coding indicator, if there is one
    std::vector<pattern> patterns; // all of one length
    size_t sync_symbols;           // of the preamble and a public address, in `sync_turns`
    correlator sync_turns, preamble_turns;

    bool is_coded() const { return codings.size() > 1; }
    size_t preamble_symbols() const { return patterns[0].preamble.size(); }
    double duration_s(const coding& code, double body_bits) const
    {
        return (code.overhead + code.spreading * body_bits) / symbol_rate;
    }
    double shortest_s() const { return duration_s(codings[0], 0); }
};

// A sighting's samples, filtered to one channel, at two per symbol. Both ends are padded with
// silence, for packets that touch them.
struct baseband {
    baseband(const excerpt& whole, const sighting& where, const resampler& filter);

    double time_s(double sample) const { return start_s + sample / rate; }

    double rate, offset_hz, start_s;
    std::vector<sample> samples;
    // The samples at unit size, because a receiver's gain often steps during a preamble.
    std::vector<sample> phases;
    // Over each symbol's time. A carrier offset only rotates them, so one correlation covers all.
    std::vector<sample> turns;
};

// A fit of known symbols.
struct lock {
    std::vector<uint8_t> symbols;
    double start;     // in the baseband's samples
    double offset_hz; // from the baseband's centre
    sample gain;      // the carrier at the start
    float noise;      // per symbol, over the signal's power
    float turn_error; // the offset's likely error, in radians per symbol
    float score;      // the share of the phases that a whole pattern explains
};

// Returns the samples at which a public address may start a packet, likeliest first.
std::vector<size_t> find_starts(const baseband& band, const phy& mode);
// Finds the best pattern, fraction of a sample and frequency.
std::optional<lock> lock_on(const baseband& band, const phy& mode, size_t start);

// For packets whose address is unknown: a run of samples that has a steady envelope.
struct burst {
    size_t start, stop;

    bool ends_near(double sample) const;
};

// A lock on an uncoded burst is on a few symbols of its preamble, which leaves room for an error in
// where that starts.
constexpr size_t skipped_symbols = 2, trained_symbols = 4;

std::vector<burst> find_bursts(const baseband& band, const phy& mode);
std::optional<lock> lock_on(const baseband& band, const phy& mode, burst during);

} // namespace gr::rfsei::ble
