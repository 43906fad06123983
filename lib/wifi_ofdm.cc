// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/rfsei/wifi_reader.h>

#include <variant>

namespace gr::rfsei::wifi
{
namespace
{

constexpr double long_symbols_at_s = 9.6e-6;
constexpr double trained_carriers = 52;
// Where the long symbols may start: after a sighting, and after the end of a packet that another
// was spliced to.
constexpr reader::delays after_sighting{0.8e-6, 10.4e-6}, after_splice{-2e-6, 24e-6};
// After a packet's start, until which its own second short training field may be sighted.
constexpr double later_training_s = 36e-6;
constexpr double same_channel_hz = 10e6;
constexpr float sure_score = 0.35f; // above what a miscounted comb or anything but WiFi reaches
constexpr float least_share_of_match = 0.55f; // that L-SIG would have in a flat channel at its SNR

// Fading or a band edge can make the gate miscount the short training field's teeth.
const std::vector<double> tooth_errors_hz = [] {
    std::vector<double> errors;
    for (int teeth = -7; teeth <= 8; teeth++)
        errors.push_back(teeth * 4 * ofdm_rate / carriers);
    return errors;
}();

// Returns the x at which (1 + x) exp(-x), over every time and frequency, is the chance of a false
// proof. That is the chance that the surprises of two independent tests add up to x.
double least_surprise(const excerpt& whole, double chance)
{
    const double frequencies = 2 * carriers * whole.rate / ofdm_rate; // half a subcarrier apart
    const double single =
        std::log(std::max(whole.duration_s() * ofdm_rate, 1.0) * frequencies / chance);
    return single + std::log(1.25 * single);
}

// Returns -ln of the chance that one random symbol, sent twice, fits so well as one path or
// several.
double training_surprise(double score, double smoothness)
{
    const double one_path = -(trained_carriers - 1) * std::log(std::max(1 - score, 1e-3));
    return std::max(one_path, (trained_carriers - 2) * smoothness * smoothness) - std::log(2);
}

// Says whether the sighting lies in a part of the packet that is known to be whole.
bool explains(const packet& found, const sighting& seen)
{
    double whole_s = training_s;
    if (found.checked)
        whole_s = found.read.format == "legacy" ? found.duration_s - symbol_s : later_training_s;
    return seen.time_s < found.start_s + whole_s &&
           std::abs(seen.offset_hz - found.offset_hz) < same_channel_hz;
}

class search
{
public:
    search(const ofdm_receiver& standard, const excerpt& whole, double chance)
        : d_headers(standard.headers), d_reader(standard, whole), d_excerpt(whole),
          d_least_surprise(least_surprise(whole, chance))
    {
    }

    void follow_up(const sighting& seen)
    {
        look_for_splices(seen.time_s + after_sighting.least_s - after_splice.most_s);
        for (const packet& latest : d_latest)
            if (explains(latest, seen))
                return;
        const auto at = d_reader.find(seen, after_sighting);
        take(at.score < sure_score ? d_reader.find(seen, after_sighting, tooth_errors_hz) : at);
    }

    // A recorder that a squelch starts leaves packets back to back, without their short training
    // fields.
    void look_for_splices(double before_s)
    {
        const auto has_ended = [&](const packet& latest) { return latest.end_s() < before_s; };
        for (;;) {
            const auto ended = std::find_if(d_latest.begin(), d_latest.end(), has_ended);
            if (ended == d_latest.end())
                return;
            const packet previous = *ended;
            d_latest.erase(ended);
            if (previous.end_s() + training_s < d_excerpt.duration_s())
                take(d_reader.find({previous.end_s(), previous.offset_hz}, after_splice),
                     &previous);
        }
    }

    verdict<packet> result;

private:
    void take(reader::place at, const packet* spliced_to = nullptr)
    {
        auto outcome = at.score > reader::least_score ? judge(at) : stage::no_sync;
        packet* found = std::get_if<packet>(&outcome);
        if (!found)
            return result.reach(std::get<stage>(outcome));
        // Where only its short training field overlaps the packet before, that is what was lost.
        const auto supersedes = [&](const packet& previous) {
            if (std::abs(previous.offset_hz - found->offset_hz) > same_channel_hz)
                return false;
            if (const double lost_s = previous.end_s() - found->start_s;
                0 < lost_s && lost_s < long_symbols_at_s) {
                found->start_s += lost_s;
                found->duration_s -= lost_s;
            }
            return true;
        };
        if (spliced_to)
            supersedes(*spliced_to);
        d_latest.erase(std::remove_if(d_latest.begin(), d_latest.end(), supersedes),
                       d_latest.end());
        d_latest.push_back(*found);
        result.packets.push_back(*found);
    }

    std::variant<packet, stage> judge(reader::place at)
    {
        opening first = d_reader.open(at);
        auto& symbols = first.symbols;
        const channel link = d_reader.link();
        const double start_s = at.time_s - long_symbols_at_s;
        // A symbol's last tenth may be missing, since its window opens early.
        const double left_s = d_excerpt.duration_s() - start_s + symbol_s / 10;
        const size_t in_view =
            std::clamp<double>((left_s - training_s) / symbol_s, 0, symbols.size());
        std::fill(symbols.begin() + in_view, symbols.end(), spectrum{});
        const auto said = d_headers.read(first);
        if (!said && at.score < sure_score)
            return stage::no_sync;
        if (!said)
            return in_view ? stage::bad_header : stage::cut_short;

        const double surprise = training_surprise(at.score, link.smoothness) + said->surprise;
        const bool has_good_fcs =
            surprise > d_least_surprise / 2 && said->rate && said->duration_s <= left_s &&
            link.power >= said->rate->least_snr * link.noise && d_reader.frame_checks(*said);
        if (!has_good_fcs && !(surprise >= d_least_surprise))
            return stage::no_sync;
        const bool checked = has_good_fcs || said->checked;
        // One parity bit is no check on a header that a collision or a splice has replaced.
        if (!checked && said->match < least_share_of_match * link.power / (link.power + link.noise))
            return stage::bad_header;
        return packet{said->read,
                      checked,
                      std::remainder(d_reader.offset_hz(), d_excerpt.rate),
                      start_s,
                      said->duration_s,
                      link.power * trained_carriers,
                      link.noise * trained_carriers};
    }

    const header_reader& d_headers;
    reader d_reader;
    excerpt d_excerpt;
    double d_least_surprise;
    // On each channel, the last packet, until what follows it has been searched.
    std::vector<packet> d_latest;
};

} // namespace

verdict<packet> ofdm_receiver::receive(const excerpt& whole,
                                       const std::vector<sighting>& sightings,
                                       double chance) const
{
    if (sightings.empty())
        return {};
    search searching(*this, whole, chance);
    for (const sighting& seen : sightings)
        searching.follow_up(seen);
    searching.look_for_splices(INFINITY);
    return std::move(searching.result);
}

} // namespace gr::rfsei::wifi
