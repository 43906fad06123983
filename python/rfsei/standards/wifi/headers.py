"""Tells the OFDM formats apart, and reads their signal fields."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Samples
from ..base import Evidence
from . import fields, ofdm
from .decoding import Field, decode_field, matched, sent_symbols
from .fields import Carriage, Layout

HEADER_SYMBOLS = 6  # L-SIG, RL-SIG and the longest HE-SIG-A
RATES_MBPS = {code: rate for rate, code in ofdm.RATE_CODES.items()}
SHORTEST_FRAME = 14  # bytes, an acknowledgement
LEAST_MATCH = 0.25  # of a field's power must lie in its codeword; below that the decoder's answer is a guess
LEAST_RELATIVE_MATCH = 0.7  # and a later field must match nearly as well as L-SIG did
# Of L-SIG's amplitude, in the next symbol. Other codewords can come close, so only a CRC confirms the lower figure.
LEAST_REPETITION = 0.5
SURE_REPETITION = 0.8
CLEAR_AXIS = 0.4  # the margin that names a format whose CRC failed; noise gives 0.14 RMS


class Header(NamedTuple):
    evidence: Evidence
    duration_s: float
    match: float  # of the first field
    surprise: float  # -ln of the chance that unrelated symbols match some valid first field this well
    checked: bool = False  # a CRC covers the evidence


def legacy_header(l_sig: int) -> Header | None:
    """Return what L-SIG says of a packet whose FCS vouches for it."""
    announced = _announced(l_sig)
    return announced and Header(_legacy(*announced[:2]), announced[2], 1.0, 0.0)


def _legacy(rate: int, length: int) -> Evidence:
    return {"format": "legacy", "rate_mbps": rate, "length": length}


def read_header(l_sig: int, symbols: Samples, gains: Floats) -> Header | None:
    """Read the symbols that follow the long training field. Any that are missing are zeros."""
    first = matched(fields.L_CARRIAGE, symbols, l_sig)
    announced = _announced(first.word) if first.match > LEAST_MATCH else None
    if not announced:
        return _greenfield(symbols, gains)
    rate, length, duration_s = announced
    surprise = _surprise(first, 1, len(RATES_MBPS) << 12)
    legacy = _legacy(rate, length)
    if rate != 6:
        return Header(legacy, duration_s, first.match, surprise)
    evidence, checked = _later_format(symbols, gains, first, length)
    return Header(legacy if evidence is None else evidence, duration_s, first.match, surprise, checked)


@lru_cache(maxsize=4096)
def _announced(l_sig: int) -> tuple[int, int, float] | None:
    """Return the rate, length and duration in a valid L-SIG."""
    values = fields.L_SIG.unpack(l_sig)
    if not values or values["rate"] not in RATES_MBPS:
        return None
    rate, length = RATES_MBPS[values["rate"]], values["length"]
    if length < (SHORTEST_FRAME if rate != 6 else 1):
        return None
    return rate, length, ofdm.TRAINING_S + ofdm.SYMBOL_S * (1 + ofdm.data_symbols(length, ofdm.MODES[rate].data_bits))


def _later_format(symbols: Samples, gains: Floats, l_sig: Field, length: int) -> tuple[Evidence | None, bool]:
    """Every later format poses as 6 Mb/s. Return the evidence, or None for no such format, and if a CRC covers it."""
    if not symbols[2].any():
        return {}, False
    data = symbols[:3].take(ofdm.DATA_CARRIERS, axis=1)
    signal, repeat = data[:2].real @ (sent_symbols(fields.L_CARRIAGE, l_sig.word)[0].real * gains[ofdm.DATA_CARRIERS])
    if repeat > LEAST_REPETITION * signal and (evidence := _he(symbols, gains, length, l_sig.match)):
        return evidence, True
    repeated = repeat > SURE_REPETITION * signal
    if repeated and length % 3:
        return {"format": "he"}, False
    if _in_quadrature(data[1]):
        name, symbol = "ht", data[1]
        evidence = _ht(_read(fields.HT_SIG, fields.HT_CARRIAGE, symbols[1:], gains, l_sig.match))
    elif _in_quadrature(data[2]):
        name, symbol = "vht", data[2]
        evidence = _vht(_read(fields.VHT_SIG_A, fields.VHT_CARRIAGE, symbols[1:], gains, l_sig.match))
    else:
        return {} if repeated else None, False  # 802.11be repeats L-SIG too
    if evidence:
        return evidence, True
    return {"format": name} if _in_quadrature(symbol, CLEAR_AXIS) else {}, False


def _in_quadrature(symbol: Samples, margin: float = 0.0) -> bool:
    """Say whether the imaginary axis has more power than the real one, by that share of the whole."""
    return bool((symbol @ symbol).real < (-margin * np.vdot(symbol, symbol).real if margin else 0))


def _surprise(field: Field, symbol_count: int, valid_words: int) -> float:
    """Hoeffding's bound for subcarriers of random phase, summed over the words that would have been accepted."""
    return field.match * symbol_count * len(ofdm.DATA_CARRIERS) - math.log(valid_words)


def _ht(values: dict[str, int] | None) -> Evidence | None:
    if not values or values["mcs"] > 76:
        return None
    return {"format": "ht", "mcs": values["mcs"], "length": values["length"], "width_mhz": 20 << values["width"]}


def _greenfield(symbols: Samples, gains: Floats) -> Header | None:
    """A greenfield packet has HT-SIG in place of L-SIG, so its duration follows from the MCS (19.4.3)."""
    if not _in_quadrature(symbols[0, ofdm.DATA_CARRIERS]):
        return None
    field = decode_field(fields.HT_CARRIAGE, symbols, gains)
    values = _values(fields.HT_SIG, field)
    if not values or not (evidence := _ht(values)) or values["mcs"] >= 32:
        return None
    surprise = _surprise(field, 2, 1 << 31)
    return Header(
        {**evidence, "preamble": "greenfield"}, fields.greenfield_duration_s(values), field.match, surprise, True
    )


def _vht(values: dict[str, int] | None) -> Evidence | None:
    if not values:
        return None
    evidence: Evidence = {"format": "vht", "width_mhz": fields.WIDTHS_MHZ[values["width"]]}
    if values["group"] not in (0, 63):  # several users, whose MCSs are in their own VHT-SIG-B
        return {**evidence, "preamble": "mu"}
    return {**evidence, "mcs": values["mcs"]} if values["mcs"] < len(ofdm.MCS_DEPTHS) else None


def _he(symbols: Samples, gains: Floats, length: int, match: float) -> Evidence | None:
    """L-SIG's length and the axis of the second HE-SIG-A symbol name the preamble (802.11ax 27.3.22)."""
    if length % 3 == 0:
        return None
    symbols, gains = _train_edges(symbols, gains)
    if length % 3 == 1:
        carriage, layouts = fields.HE_CARRIAGE, {"su": fields.HE_SU_SIG_A, "tb": fields.HE_TB_SIG_A}
    elif _in_quadrature(symbols[3, ofdm.DATA_CARRIERS]):
        carriage, layouts = fields.HE_ER_CARRIAGE, {"er_su": fields.HE_SU_SIG_A}
    else:
        carriage, layouts = fields.HE_CARRIAGE, {"mu": fields.HE_MU_SIG_A}
    field = decode_field(carriage, symbols[2:], gains)
    for preamble, layout in layouts.items():
        values = _values(layout, field, match)
        if values and values.get("mcs", 0) < len(ofdm.MCS_DEPTHS):
            # Extended range uses this field for its resource unit; values above 3 are punctured wide channels.
            width = 20 if preamble == "er_su" else (*fields.WIDTHS_MHZ, 80, 80, 160, 160)[values["width"]]
            mcs = {"mcs": values["mcs"]} if "mcs" in values else {}
            return {"format": "he", "preamble": preamble, "width_mhz": width, **mcs}
    return None


def _train_edges(symbols: Samples, gains: Floats) -> tuple[Samples, Floats]:
    channel = symbols[:2, ofdm.EDGE_CARRIERS].mean(axis=0) * ofdm.HE_EDGE_TRAINING
    symbols, gains = symbols.copy(), gains.copy()
    symbols[:, ofdm.EDGE_CARRIERS] *= np.exp(-1j * np.angle(channel))
    gains[ofdm.EDGE_CARRIERS] = np.abs(channel)
    return symbols, gains


def _read(layout: Layout, carriage: Carriage, symbols: Samples, gains: Floats, match: float) -> dict[str, int] | None:
    return _values(layout, decode_field(carriage, symbols, gains), match)


def _values(layout: Layout, field: Field, l_sig_match: float = 0.0) -> dict[str, int] | None:
    return layout.unpack(field.word) if field.match > max(LEAST_MATCH, LEAST_RELATIVE_MATCH * l_sig_match) else None
