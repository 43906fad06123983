"""Measure the SNR that a proof needs in white noise, by a cell's load and by an uplink's width."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

import numpy as np
from scenes import place
from trials import Outcome, in_turn, options, print_table, run

from gnuradio.rfsei.standards import lte, nbiot, nr, standard
from gnuradio.rfsei.standards.base import Waveform
from gnuradio.rfsei.standards.cellular.timing import PCIS
from gnuradio.rfsei.standards.nr.carrier import Carrier
from gnuradio.rfsei.standards.uplink import lte as lte_uplink
from gnuradio.rfsei.standards.uplink import nr as nr_uplink

SNRS_DB = range(-20, 21)
CELL_S = 0.04
LOADS = (0.0, 0.2, 1.0)
WIDTHS = (1, 2, 3, 4, 6, 25, 100)


def lte_cell(load: float, rng: np.random.Generator) -> Waveform:
    downlink = lte.transmitter.Downlink(lte.cell.Cell(int(rng.integers(PCIS))), 6, 2, load, int(rng.integers(999)))
    return lte.transmitter.transmit(rng, downlink, CELL_S)


def nr_cell(load: float, rng: np.random.Generator) -> Waveform:
    cell = nr.transmitter.Cell(carrier=Carrier(15_000, 20, 1.8e9), pci=int(rng.integers(PCIS)), load=load)
    return nr.transmitter.transmit(rng, cell, CELL_S, int(rng.integers(999)))


def nbiot_cell(load: float, rng: np.random.Generator) -> Waveform:
    downlink = nbiot.transmitter.Downlink(int(rng.integers(PCIS)), 2, load=load, first_subframe=int(rng.integers(999)))
    return nbiot.transmitter.transmit(rng, downlink, CELL_S)


def lte_grant(ms: int, n_rb: int, rng: np.random.Generator) -> Waveform:
    return lte_uplink.transmit(rng, lte_uplink.Grant(n_rb=n_rb, pci=int(rng.integers(PCIS)), order=16, subframes=ms))


def nr_grant(ms: int, hopping: str, n_rb: int, rng: np.random.Generator) -> Waveform:
    carrier, identity = Carrier(15_000, n_rb, 1.8e9), int(rng.integers(PCIS))
    grant = nr_uplink.Grant(carrier=carrier, identity=identity, order=16, slots=ms, hopping=hopping)
    return nr_uplink.transmit(rng, grant)


# By the title of a row, its label and what draws its waveforms.
Rows = dict[str, tuple[str, Callable[..., Waveform]]]
CELLS: Rows = {
    "LTE, 1.4 MHz": ("lte_dl", lte_cell),
    "NR, 3.6 MHz": ("nr_dl", nr_cell),
    "NB-IoT": ("nbiot", nbiot_cell),
}
GRANTS: Rows = {
    "LTE, 1 ms": ("lte_ul", partial(lte_grant, 1)),
    "LTE, 8 ms": ("lte_ul", partial(lte_grant, 8)),
    "NR, 1 ms": ("nr_ul", partial(nr_grant, 1, "none")),
    "NR, 8 ms": ("nr_ul", partial(nr_grant, 8, "none")),
    "NR, 8 ms, group hopping": ("nr_ul", partial(nr_grant, 8, "group")),
}
TABLES = (("Load", CELLS, LOADS), ("Resource blocks", GRANTS, WIDTHS))
KINDS = {
    f"{title}: {column}": (label, partial(draw, column))
    for _, rows, columns in TABLES
    for title, (label, draw) in rows.items()
    for column in columns
}


def trial(rng: np.random.Generator, kind: str) -> Outcome:
    """Return the place in SNRS_DB from which the right evidence is read."""
    label, draw = KINDS[kind]
    scene = place(rng, draw(rng), label, faded=False)
    wanted = {key: value for key, value in scene.waveform.evidence.items() if key in ("pci", "n_rb")}

    def is_proved(snr_db: float) -> bool:
        findings = standard(label).verify(scene.true_excerpt(snr_db)).findings
        return any(wanted.items() <= finding.evidence.items() for finding in findings)

    return {"place": bisect_left(SNRS_DB, True, key=is_proved)}


def main() -> None:
    arguments = options(__doc__, 30, "transmissions of each kind").parse_args()
    outcomes = run("white_noise", arguments, in_turn(KINDS, arguments.trials), trial)

    def needed_db(kind: str) -> int | str:
        places = [outcome["place"] for outcome in outcomes if outcome["kind"] == kind]
        return [*SNRS_DB, "never"][np.quantile(places, 0.9, method="inverted_cdf")]

    for heading, rows, columns in TABLES:
        cells = [(title, *(needed_db(f"{title}: {column}") for column in columns)) for title in rows]
        print_table((heading, *map(str, columns)), cells)


if __name__ == "__main__":
    main()
