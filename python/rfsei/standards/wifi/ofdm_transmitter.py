"""Makes OFDM packets: legacy ones in full, and later formats through their signal fields.

What follows those fields has the format's numerology and lengths, but random training signs and random QAM.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Bits, Floats, Integers, Samples
from ...dsp.fourier import ifft
from ...dsp.levels import unit_power
from ...native import kernels
from ..base import Evidence, Waveform
from ..coding.qam import random_qam
from . import fields, ofdm

OVERSAMPLING = 2  # leaves room for the spectrum's skirts
# The phase of each 20 MHz part (equations 21-14 to 21-17).
ROTATIONS = {20: (1,), 40: (1, 1j), 80: (1, -1, -1, -1), 160: (1, -1, -1, -1) * 2}
# The innermost and outermost subcarrier each side of the centre (table 21-5; 802.11ax table 27-13).
VHT_TONES = {20: (1, 28), 40: (2, 58), 80: (2, 122), 160: (6, 250)}
HE_TONES = {20: (2, 122), 40: (3, 244), 80: (3, 500), 160: (12, 1012)}
HE_CARRIERS = 4 * ofdm.CARRIERS
HE_GUARDS = {1: (2, 16), 2: (2, 32), 3: (4, 64)}  # by the GI+LTF field: the HE-LTF's size, and the guard at 20 MS/s


@dataclass(frozen=True, eq=False)
class Section:
    """Symbols of one kind. Lengths are in samples at 20 MS/s."""

    spectra: Samples  # one row per symbol, centred, spanning the channel
    guard: int = ofdm.GUARD
    body: int = ofdm.CARRIERS


def synthesise(sections: list[Section], width_mhz: int, oversampling: int = OVERSAMPLING) -> Samples:
    """Join symbols, each blending into the next over 50 ns (17.3.2.5)."""
    scale = width_mhz // 20 * oversampling
    fade = (np.arange(scale, dtype=np.float32) + 0.5) / scale
    pieces, tail = [], np.zeros((1, scale), np.complex64)
    for section in sections:
        count, tones = section.spectra.shape
        grid = np.zeros((count, tones * oversampling), np.complex64)
        grid[:, np.arange(tones) - tones // 2] = section.spectra
        times = np.arange(-section.guard * scale, (section.body + 1) * scale)
        symbols = ifft(grid, exponent=0).take(times, axis=1, mode="wrap")
        tails = np.concatenate([tail, symbols[:, -scale:] * (1 - fade)])
        symbols[:, :scale] = symbols[:, :scale] * fade + tails[:-1]
        pieces.append(symbols[:, :-scale].ravel())
        tail = tails[-1:]
    return np.concatenate([*pieces, tail[0]])


def legacy_sections(frame: bytes, rate_mbps: int, scrambler_bits: int, width_mhz: int = 20) -> list[Section]:
    """Follow 17.3.2.2. A wider channel gets a copy in each part."""
    mode = ofdm.MODES[rate_mbps]
    bits = np.zeros(kernels.wifi_data_symbols(len(frame), mode.data_bits) * mode.data_bits, np.uint8)
    end = ofdm.SERVICE_BITS + 8 * len(frame)
    bits[ofdm.SERVICE_BITS : end] = np.unpackbits(np.frombuffer(frame, np.uint8), bitorder="little")
    bits ^= np.resize(ofdm.scrambler(scrambler_bits), len(bits))
    bits[end : end + ofdm.TAIL_BITS] = 0
    return _opening([_l_sig(rate_mbps, len(frame)), _spectra(mode.modulate(ofdm.CODE.encode(bits)))], width_mhz)


def legacy(frame: bytes, rate_mbps: int, scrambler_bits: int, width_mhz: int = 20) -> Waveform:
    evidence: Evidence = {"format": "legacy", "rate_mbps": rate_mbps, "length": len(frame)}
    if width_mhz > 20:
        evidence["width_mhz"] = width_mhz
    return _waveform(legacy_sections(frame, rate_mbps, scrambler_bits, width_mhz), evidence)


def ht(
    rng: np.random.Generator,
    mcs: int,
    length: int,
    width_mhz: int = 20,
    short_guard: bool = False,
    greenfield: bool = False,
) -> Waveform:
    values = {"mcs": mcs, "width": width_mhz // 40, "length": length, "short_guard": int(short_guard)}
    trainings, symbols = kernels.wifi_ht_symbols(mcs, width_mhz == 40, length, 0, 0)
    signal = _field(fields.HT_CARRIAGE, fields.HT_SIG.pack(**values))
    evidence: Evidence = {"format": "ht", "mcs": mcs, "length": length, "width_mhz": width_mhz}
    if greenfield:
        rest = _vht_rest(rng, width_mhz, trainings - 1, symbols, mcs % 8, short_guard)
        return _waveform(_opening([signal], width_mhz, True) + rest, {**evidence, "preamble": "greenfield"})
    rest = [_short_training(width_mhz), *_vht_rest(rng, width_mhz, trainings, symbols, mcs % 8, short_guard)]
    return _waveform(_opening([_l_sig(6, _spoofed_length(2, rest)), signal], width_mhz) + rest, evidence)


def vht(rng: np.random.Generator, mcs: int, symbols: int, width_mhz: int = 20, short_guard: bool = False) -> Waveform:
    bits = fields.VHT_SIG_A.pack(width=fields.WIDTHS_MHZ.index(width_mhz), group=63, short_guard=short_guard, mcs=mcs)
    # VHT-LTF and VHT-SIG-B are both one symbol of BPSK.
    rest = [_short_training(width_mhz), *_vht_rest(rng, width_mhz, 2, symbols, mcs, short_guard)]
    opening = _opening([_l_sig(6, _spoofed_length(2, rest)), _field(fields.VHT_CARRIAGE, bits)], width_mhz)
    return _waveform(opening + rest, {"format": "vht", "mcs": mcs, "width_mhz": width_mhz})


def he(rng: np.random.Generator, preamble: str, mcs: int, symbols: int, width_mhz: int = 20) -> Waveform:
    """`preamble` is su, er_su (which is 20 MHz wide), mu or tb."""
    guard = int(rng.integers(2 if preamble == "tb" else 1, 4))
    values = {"colour": int(rng.integers(1, 64)), "width": fields.WIDTHS_MHZ.index(width_mhz)}
    evidence: Evidence = {"format": "he", "preamble": preamble, "width_mhz": width_mhz}
    if preamble == "tb":
        bits = fields.HE_TB_SIG_A.pack(**values, reserved=0x1FF)
    elif preamble == "mu":
        bits = fields.HE_MU_SIG_A.pack(**values, guard=guard)
    else:
        bits, evidence["mcs"] = fields.HE_SU_SIG_A.pack(**values, guard=guard, mcs=mcs), mcs
    signal = [_field(fields.HE_ER_CARRIAGE if preamble == "er_su" else fields.HE_CARRIAGE, bits)]
    if preamble == "mu":
        signal.append(_spectra(rng.choice([-1.0, 1.0], (4, 52)), ofdm.HE_DATA_CARRIERS))  # HE-SIG-B
    rest = _he_rest(rng, preamble, width_mhz, guard, symbols, mcs)
    length = _spoofed_length(1 + sum(map(len, signal)), rest) - (1 if preamble in ("mu", "er_su") else 2)
    l_sig = _l_sig(6, length)
    l_sig[:, ofdm.EDGE_CARRIERS] = ofdm.HE_EDGE_TRAINING
    boost = math.sqrt(2) if preamble == "er_su" else 1.0
    return _waveform(_opening([l_sig, l_sig, *signal], width_mhz, boost=boost) + rest, evidence)


def _waveform(sections: list[Section], evidence: Evidence) -> Waveform:
    width_mhz = int(evidence.get("width_mhz", 20))
    samples = unit_power(synthesise(sections, width_mhz))
    bandwidth_hz = ofdm.occupied_hz(str(evidence["format"]), width_mhz)
    return Waveform(samples, width_mhz * 1e6 * OVERSAMPLING, bandwidth_hz, evidence)


def _spectra(data: Samples, carriers: Integers = ofdm.DATA_CARRIERS) -> Samples:
    spectra = np.zeros((len(data), ofdm.CARRIERS), np.complex64)
    spectra[:, carriers] = data
    return spectra


def _field(carriage: fields.Carriage, bits: Bits) -> Samples:
    return _spectra(carriage.modulate(bits), carriage.mode.carriers)


def _l_sig(rate_mbps: int, length: int) -> Samples:
    return _field(fields.L_CARRIAGE, fields.L_SIG.pack(rate=ofdm.RATE_CODES[rate_mbps], length=length))


def _spoofed_length(signal_symbols: int, rest: list[Section]) -> int:
    """Return the length at which a 6 Mb/s packet would last as long (equation 21-24)."""
    samples = sum(len(section.spectra) * (section.guard + section.body) for section in rest)
    return 3 * (signal_symbols + math.ceil(samples / (ofdm.GUARD + ofdm.CARRIERS))) - 3


def _in_each_part(spectra: Samples | Floats, width_mhz: int) -> Samples:
    return np.concatenate([np.atleast_2d(spectra) * rotation for rotation in ROTATIONS[width_mhz]], axis=1)


def _short_training(width_mhz: int) -> Section:
    return Section(_in_each_part(ofdm.SHORT_TRAINING, width_mhz))


def _opening(symbols: list[Samples], width_mhz: int, greenfield: bool = False, boost: float = 1.0) -> list[Section]:
    """Return both training fields and then the symbols with their pilots, in every 20 MHz part."""
    spectra = np.concatenate(symbols)
    spectra[:, ofdm.PILOT_CARRIERS] = np.outer(np.resize(ofdm.POLARITIES, len(spectra)), ofdm.PILOTS)
    long = ofdm.LONG_TRAINING.astype(complex)
    long[ofdm.EDGE_CARRIERS] = ofdm.HT_EDGE_TRAINING * greenfield
    trainings = [
        Section(_in_each_part(boost * spectrum, width_mhz), 2 * ofdm.GUARD, 2 * ofdm.CARRIERS)
        for spectrum in (ofdm.SHORT_TRAINING, long)
    ]
    return [*trainings, Section(_in_each_part(spectra, width_mhz))]


def _filler(rng: np.random.Generator, count: int, size: int, tones: Integers, depth: int, width_mhz: int) -> Samples:
    """Return random symbols on some of `size` subcarriers, with the power of the legacy preamble."""
    shape = (count, len(tones))
    spectra = np.zeros((count, size), np.complex64)
    values = random_qam(rng, 1 << depth, shape) if depth > 1 else rng.choice([-1.0, 1.0], shape)
    spectra[:, tones + size // 2] = values * math.sqrt(52 * width_mhz / 20 / len(tones))
    return spectra


def _both_sides(inner: int, outer: int) -> Integers:
    return np.r_[-outer : 1 - inner, inner : outer + 1]


def _vht_rest(
    rng: np.random.Generator, width_mhz: int, trainings: int, symbols: int, mcs: int, short_guard: bool
) -> list[Section]:
    size, tones = ofdm.CARRIERS * width_mhz // 20, _both_sides(*VHT_TONES[width_mhz])
    data = _filler(rng, symbols, size, tones, ofdm.MCS_DEPTHS[mcs], width_mhz)
    return [Section(_filler(rng, trainings, size, tones, 1, width_mhz)), Section(data, ofdm.GUARD >> short_guard)]


def _he_rest(
    rng: np.random.Generator, preamble: str, width_mhz: int, guard_code: int, symbols: int, mcs: int
) -> list[Section]:
    size, tones = HE_CARRIERS * width_mhz // 20, _both_sides(*HE_TONES[width_mhz])
    if preamble == "tb":  # a station sends only its own resource unit
        units = np.array_split(tones, rng.choice([1, 2, 4]))
        tones = units[rng.integers(len(units))]
    training_size, guard = HE_GUARDS[guard_code]
    comb, short_body = (8, 2 * ofdm.CARRIERS + ofdm.GUARD) if preamble == "tb" else (16, ofdm.CARRIERS)
    short = _filler(rng, 1, size, tones[tones % comb == 0], 1, width_mhz)
    long = _filler(rng, 1, size, tones[tones % (4 // training_size) == 0], 1, width_mhz)
    data = _filler(rng, symbols, size, tones, ofdm.MCS_DEPTHS[mcs], width_mhz)
    return [
        Section(short, body=short_body),
        Section(long, guard, training_size * ofdm.CARRIERS),
        Section(data, guard, HE_CARRIERS),
    ]
