// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/energy.h>
#include <gnuradio/rfsei/pilot_finder.h>
#include <gnuradio/rfsei/resampler.h>

#include <numeric>

namespace gr::rfsei
{
namespace
{

using pilot = pilot_finder::pilot;

constexpr size_t groups = 30;
constexpr double least_evidence = 2;
// A tabled sequence is a QPSK word. Only its 16 turns and shifts by quarters match this well, since
// one wrong element leaves at most 0.93. The count is doubled for words that noise carries over.
constexpr double exact_share = 0.95, exact_words = 32, longest_exact = 24;

constexpr float flank_rise = 2; // of a tabled sequence, over the elements beside it
constexpr float rough_threshold = 6.5;

constexpr double tone_margin = 5;        // above the log of a symbol's width, which noise reaches
constexpr size_t farthest_partner = 14;  // symbols
constexpr float levelled_down_to = 0.05; // of the typical power
constexpr double twin_rates = 4; // times the length squared; the edges then differ by half a turn
constexpr double longest_echo = 0.04; // of a symbol
constexpr float path_price = 1.5;     // times the noise
constexpr float clear_share = 0.6;
constexpr size_t most_failures = 12;

constexpr size_t most_users = 6;      // in one symbol
constexpr double dynamic_range = 100; // there; below it lie a phone's own mirror image and leakage

// Chernoff's bound for QPSK, which matches by chance more readily than noise or denser modulations.
// It is loose for an exact match of a short sequence, whose chance can be counted instead.
double surprise(double share, size_t length)
{
    if (share > exact_share && length <= longest_exact)
        return std::log(delay_steps * length * std::pow(4, length) / exact_words);
    const double size = std::min(std::sqrt(share), 1 - 1e-9);
    return (length - 1) * ((1 + size) * std::log1p(size) + (1 - size) * std::log1p(-size));
}

// Returns the pilot, if its best delay is evidence of one.
std::optional<pilot>
measure(series row, size_t first, series sequence, size_t number, delay_match best)
{
    const size_t length = sequence.size;
    const double unlikely = surprise(best.share, length);
    if (!(unlikely > least_evidence + std::log(groups * delay_steps * length)))
        return std::nullopt;
    std::vector<sample> gains(length);
    rotate(row.data + first, length, -best.delay, gains.data());
    for (size_t n = 0; n < length; n++)
        gains[n] *= std::conj(sequence.data[n]);
    // Neighbouring gains differ by little but their noise.
    std::adjacent_difference(gains.begin(), gains.end(), gains.begin());
    const double noise = energy(gains.data() + 1, length - 1) / (2 * (length - 1));
    return pilot{0,
                 first,
                 length,
                 number,
                 best.delay,
                 unlikely,
                 energy(row.data + first, length) / length,
                 noise};
}

// Makes a faded part weigh nearly as much as a strong one.
RFSEI_FUSED std::vector<sample> levelled(series row)
{
    double squares = 0;
    for (size_t n = 0; n < row.size; n++)
        squares += std::pow(std::norm(row.data[n]), 2);
    const float floor = levelled_down_to * squares / energy(row.data, row.size);
    std::vector<sample> out(row.data, row.data + row.size);
    for (sample& value : out)
        value *= 1 / std::sqrt(std::norm(value) + floor);
    return out;
}

} // namespace

struct pilot_finder::match {
    size_t first, length, number;
    double rate, explained;
};

pilot_finder::pilot_finder(std::vector<matrix> tables,
                           std::map<size_t, std::vector<double>> rates,
                           size_t comb)
    : d_tables(std::move(tables)), d_rates(std::move(rates)), d_comb(comb)
{
    require((comb == 1 || comb == 2) && !d_rates.empty() && d_rates.begin()->first >= 2 * flank,
            "the comb must be 1 or 2, and there must be sequences of 12 elements or more");
    for (const matrix& table : d_tables) {
        require(table.columns() == flank * (2 + d_table_steps.size()),
                "the tables must have sequences of 12, 18, 24... elements");
        d_table_steps.emplace_back(table.columns() - 1, table.rows(), [&](size_t n, size_t group) {
            return std::conj(table[group][n]) * table[group][n + 1];
        });
    }
}

// Short sequences have no tone, so all are tried, where a symbol's strongest part is as narrow.
std::optional<pilot> pilot_finder::best_tabled(series row, size_t table, part narrow) const
{
    const size_t length = d_tables[table].columns();
    if (!(narrow.score > flank_rise && d_tables[table].rows()))
        return std::nullopt;
    const size_t lowest = narrow.first - std::min(narrow.first, nudges / 2);
    const size_t places = std::min(narrow.first + nudges / 2, row.size - length) - lowest + 1;
    const auto all = steps({row.data + lowest, places + length - 1});
    const matrix windows(
        places, length - 1, [&](size_t place, size_t n) { return all[place + n]; });
    const matrix sums = windows * d_table_steps[table];
    std::vector<float> rough;
    for (size_t place = 0; place < places; place++) {
        const float total = energy(windows[place], length - 1) + 1e-30;
        for (size_t group = 0; group < sums.columns(); group++)
            rough.push_back(std::norm(sums[place][group]) / total);
    }
    const size_t best = strongest(rough.data(), rough.size());
    if (!(rough[best] > rough_threshold))
        return std::nullopt;
    const size_t first = lowest + best / sums.columns(), group = best % sums.columns();
    const series sequence{d_tables[table][group], length};
    return measure(row, first, sequence, group, best_delay(row.data + first, sequence));
}

// Returns the strongest first.
std::vector<size_t> pilot_finder::tonal_rows(const std::vector<tone>& tones,
                                             const std::vector<size_t>& symbols,
                                             size_t width) const
{
    std::vector<size_t> tonal, kept;
    for (size_t row = 0; row < tones.size(); row++)
        if (tones[row].score > tone_margin + std::log(width))
            tonal.push_back(row);
    const auto precedes = [&](size_t i) {
        return i + 1 < tonal.size() &&
               symbols[tonal[i + 1]] - symbols[tonal[i]] <= farthest_partner;
    };
    // A downlink's PSS is a tone too, but has no other near it, and no comb.
    for (size_t i = 0; i < tonal.size(); i++)
        if (d_comb > 1 || precedes(i) || (i && precedes(i - 1)))
            kept.push_back(tonal[i]);
    std::stable_sort(kept.begin(), kept.end(), [&](size_t a, size_t b) {
        return tones[a].score > tones[b].score;
    });
    return kept;
}

// The tone's extent, which this writes, gives the length roughly. Each length has rates of its own.
std::vector<pilot_finder::match> pilot_finder::chirp_matches(series row,
                                                             double rate,
                                                             const settled_lengths& settled,
                                                             size_t& extent) const
{
    std::vector<size_t> lengths;
    for (auto each = d_rates.begin(); each != d_rates.upper_bound(row.size); each++)
        lengths.push_back(each->first);
    const auto even = levelled(row);
    const auto runs = best_runs(series::of(even), rate, lengths);
    const auto by_score = [](const part& a, const part& b) { return a.score < b.score; };
    extent = lengths[std::max_element(runs.begin(), runs.end(), by_score) - runs.begin()];
    std::vector<match> matches;
    for (size_t i = 0; i < lengths.size(); i++) {
        const size_t length = lengths[i], first = runs[i].first;
        if (settled.count(extent) ? length != settled.at(extent)
                                  : length < 0.6 * extent || length > 3 * extent)
            continue;
        const size_t reach = 2 + std::lrint(2 * length * d_comb * longest_echo);
        const auto& rates = d_rates.at(length);
        for (size_t number = 0; number < rates.size(); number++)
            if (std::abs(rates[number] - rate) < 0.8 / extent) {
                const auto sequence = zadoff_chu(length, rates[number]);
                const float count =
                    explained(&even[first], series::of(sequence), reach, path_price);
                matches.push_back({first, length, number, rates[number], count});
            }
    }
    return matches;
}

// `settled` gathers the lengths that clear pilots gave for their extents, which spares a
// transmission's other pilots the search.
std::optional<pilot>
pilot_finder::best_chirp(series row, double rate, settled_lengths& settled) const
{
    size_t extent;
    const auto matches = chirp_matches(row, rate, settled, extent);
    if (matches.empty())
        return std::nullopt;
    const match most =
        *std::max_element(matches.begin(), matches.end(), [](const match& a, const match& b) {
            return a.explained < b.explained;
        });
    // Two lengths can have the same rate, or all but. The longer then always explains as much.
    const auto merit = [&](const match& each) {
        const bool is_twin =
            std::abs(each.rate - most.rate) * most.length * most.length < twin_rates;
        return is_twin ? each.explained * each.explained / each.length : -1;
    };
    const match best =
        *std::max_element(matches.begin(), matches.end(), [&](const match& a, const match& b) {
            return merit(a) < merit(b);
        });
    const auto sequence = zadoff_chu(best.length, best.rate);
    const delay_match delay = best_delay(row.data + best.first, series::of(sequence));
    if (delay.share > clear_share)
        settled[extent] = best.length;
    return measure(row, best.first, series::of(sequence), best.number, delay);
}

// Returns the most surprising pilot of each row.
std::vector<std::optional<pilot>>
pilot_finder::best_pilots(const symbol_rows& rows, const std::vector<size_t>& symbols) const
{
    std::vector<std::optional<pilot>> best(rows.count);
    const auto offer = [&](size_t row, const std::optional<pilot>& found) {
        if (found && (!best[row] || found->surprise > best[row]->surprise))
            best[row] = found;
        return found.has_value();
    };
    for (size_t row = 0; row < rows.count; row++) {
        const auto parts = strongest_parts(rows.row(row), flank * (1 + d_tables.size()));
        for (size_t table = 0; table < parts.size(); table++)
            offer(row, best_tabled(rows.row(row), table, parts[table]));
    }
    if (d_rates.begin()->first > rows.width)
        return best;
    const auto tones = step_tones(rows);
    settled_lengths settled;
    size_t failures = 0;
    for (const size_t row : tonal_rows(tones, symbols, rows.width))
        if (!offer(row, best_chirp(rows.row(row), tones[row].rate, settled)) &&
            ++failures == most_failures)
            break;
    return best;
}

std::vector<pilot> pilot_finder::find(const symbol_rows& grid) const
{
    std::vector<pilot> pilots;
    std::vector<double> first_powers(grid.count);
    std::vector<size_t> symbols(grid.count);
    std::iota(symbols.begin(), symbols.end(), 0);
    std::vector<sample> blanked;
    for (size_t user = 0; user < most_users && !symbols.empty(); user++) {
        const symbol_rows rows{user ? blanked.data() : grid.values, symbols.size(), grid.width};
        const auto best = best_pilots(rows, symbols);
        std::vector<sample> next_rows;
        std::vector<size_t> next_symbols;
        for (size_t row = 0; row < rows.count; row++) {
            const size_t symbol = symbols[row];
            if (!best[row] || dynamic_range * best[row]->power <= first_powers[symbol])
                continue;
            pilots.emplace_back(*best[row]).symbol = symbol;
            first_powers[symbol] = user ? first_powers[symbol] : best[row]->power;
            next_symbols.push_back(symbol);
            const auto copy =
                next_rows.insert(next_rows.end(), rows.row(row).data, rows.row(row + 1).data);
            std::fill_n(copy + best[row]->first, best[row]->length, 0);
        }
        blanked = std::move(next_rows), symbols = std::move(next_symbols);
    }
    return pilots;
}

} // namespace gr::rfsei
