// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/wifi_decoder.h>
#include <gnuradio/rfsei/wifi_packet.h>

#include <map>
#include <string>

namespace gr::rfsei::wifi
{

constexpr double symbol_s = 4e-6, training_s = 16e-6; // table 17-5

// The symbols that follow the long training field: L-SIG, RL-SIG and the longest HE-SIG-A. Any that
// are missing are zeros.
struct opening {
    std::array<spectrum, 6> symbols;
    spectrum_gains gains;
};

// A word whose lowest bit is sent first, then its check bits and a tail of zeros.
struct signal_field {
    decoder carriage;
    unsigned size, check_size;
    std::map<std::string, std::pair<unsigned, unsigned>, std::less<>> values; // first bit and width
    uint64_t ones, zeros;                                                     // fixed bits

    struct reading {
        const signal_field& field;
        uint64_t word;
        float match;   // the share of the symbols' power that lies in the word's own symbols
        bool is_valid; // the match is good, and the check and the fixed bits hold

        std::optional<int> find(std::string_view name) const;
        int operator[](std::string_view name) const { return find(name).value(); }
    };

    reading read(const opening& from, size_t first_symbol, float l_sig_match = 0) const;
};

struct legacy_rate {
    double mbps;
    decoder data;
    float least_snr; // below which decoding would be wasted
};

struct header {
    evidence read;
    bool checked; // a CRC covers the evidence
    double duration_s = 0;
    float match = 0;     // of the first field
    double surprise = 0; // -ln of the chance that unrelated symbols match some valid one this well
    const legacy_rate* rate = nullptr; // of a legacy packet
};

// Tells the OFDM formats apart, and reads their signal fields.
struct header_reader {
    signal_field l_sig, ht_sig, vht_sig_a, he_su, he_tb, he_er_su, he_mu;
    std::map<int, legacy_rate> rates; // by the RATE field
    std::map<size_t, float> he_edges; // the training in L-SIG and RL-SIG, by subcarrier

    std::optional<header> read(const opening& from) const;

private:
    std::optional<header> greenfield(const opening& from) const;
    std::optional<header> later_format(const opening& from, const signal_field::reading&) const;
    std::optional<evidence> he(opening from, const signal_field::reading& first) const;
    bool in_quadrature(const spectrum& symbol, float margin = 0) const;
};

// Counts the HT-LTFs and the data symbols that an HT-SIG announces, for MCS 0 to 31.
std::pair<int, int>
ht_symbols(unsigned mcs, bool is_wide, uint16_t length, unsigned stbc, unsigned extension);

} // namespace gr::rfsei::wifi
