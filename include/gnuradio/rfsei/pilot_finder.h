// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/rfsei/pilot_search.h>

#include <map>
#include <optional>

namespace gr::rfsei
{

// Finds the symbols of an uplink that are base sequences, at any place and of any length.
class pilot_finder
{
public:
    static constexpr size_t nudges = 3; // places tried for a tabled sequence

    struct pilot {
        size_t symbol, first, length, number;
        double delay;    // in turns per element: its cyclic shift, and any error of timing
        double surprise; // minus the log of the chance of this match, at one delay
        double power;    // per element, with the noise
        double noise;
    };

    // The tables have a row for each sequence of 12, 18, 24... elements, if there are any. `rates`
    // has, by length, those of the Zadoff-Chu sequences. Elements are `comb` subcarriers apart.
    pilot_finder(std::vector<matrix> tables,
                 std::map<size_t, std::vector<double>> rates,
                 size_t comb);

    // Each pilot is blanked in a copy, so that weaker users in its symbol come out in turn.
    std::vector<pilot> find(const symbol_rows& grid) const;

private:
    struct match;
    using settled_lengths = std::map<size_t, size_t>;

    std::vector<std::optional<pilot>> best_pilots(const symbol_rows& rows,
                                                  const std::vector<size_t>& symbols) const;
    std::optional<pilot> best_tabled(series row, size_t table, part narrow) const;
    std::vector<size_t> tonal_rows(const std::vector<tone>& tones,
                                   const std::vector<size_t>& symbols,
                                   size_t width) const;
    std::vector<match>
    chirp_matches(series row, double rate, const settled_lengths& settled, size_t& extent) const;
    std::optional<pilot> best_chirp(series row, double rate, settled_lengths& settled) const;

    std::vector<matrix> d_tables;
    std::vector<matrix> d_table_steps; // conjugated, [step][sequence]
    std::map<size_t, std::vector<double>> d_rates;
    size_t d_comb;
};

} // namespace gr::rfsei
