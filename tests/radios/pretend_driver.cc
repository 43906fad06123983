// SPDX-License-Identifier: GPL-3.0-or-later
// A SoapySDR driver with no hardware. Each sample is its frequency in gigahertz, plus j times the
// gain. Its third read overflows, and like real drivers it keeps queued samples across a retune.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Registry.hpp>

#include <algorithm>
#include <complex>

using namespace SoapySDR;

namespace
{

struct Pretend : Device {
    double rate = 0, frequency = 0, queued_frequency = 0, gain = 0;
    int reads = 0;

    size_t getNumChannels(int) const override { return 1; }
    RangeList getFrequencyRange(int, size_t) const override { return {{24e6, 1.7e9}}; }
    RangeList getSampleRateRange(int, size_t) const override { return {{2e5, 3e5}, {9e5, 3.2e6}}; }
    Range getGainRange(int, size_t) const override { return {0, 50}; }
    void setSampleRate(int, size_t, double value) override { rate = value; }
    double getSampleRate(int, size_t) const override { return rate; }
    void setGain(int, size_t, double value) override { gain = value; }
    double getGain(int, size_t) const override { return gain; }
    void setFrequency(int, size_t, double value, const Kwargs&) override { frequency = value; }
    double getFrequency(int, size_t) const override { return frequency; }
    int activateStream(Stream*, int, long long, size_t) override { return 0; }

    Stream*
    setupStream(int, const std::string& format, const std::vector<size_t>&, const Kwargs&) override
    {
        if (format != "CF32")
            throw std::runtime_error("wrong format");
        queued_frequency = frequency;
        return reinterpret_cast<Stream*>(this);
    }

    int readStream(Stream*, void* const* buffers, size_t room, int&, long long&, long) override
    {
        if (++reads == 3)
            return SOAPY_SDR_OVERFLOW;
        const auto count = std::min<size_t>(room, 1000);
        std::fill_n(static_cast<std::complex<float>*>(buffers[0]),
                    count,
                    std::complex<float>(queued_frequency / 1e9, gain));
        return count;
    }
};

KwargsList find(const Kwargs&)
{
    return {{{"label", "Pretended radio"}}};
}
Device* make(const Kwargs&)
{
    return new Pretend;
}
const Registry registry("pretend", find, make, SOAPY_SDR_ABI_VERSION);

} // namespace
