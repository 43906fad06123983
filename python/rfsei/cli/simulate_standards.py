"""rfsei simulate standards"""

from pathlib import Path
from typing import Annotated

import typer

from ..files import make_folder
from ..standards import PACKAGES
from .options import Force
from .progress import progress_bar
from .simulation_options import Classes, Seed, Snr, class_list, snr_range

MOST_RECORDINGS = 10_000  # per class; their numbers have four digits


def simulate_standards(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to, which is made if need be.")],
    count: Annotated[int, typer.Option(metavar="N", min=1, max=MOST_RECORDINGS, help="Recordings per class.")] = 10,
    snr: Snr = "10:30",
    classes: Classes = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Write recordings of one transmitter each, through random channels and faulty receivers.

    By default the classes are all the standards, and am, fm, single_carrier, ofdm and sc_fdma as unknown.
    """
    from ..recordings.writing import check_pair_writable
    from ..simulate.classes import PAPER_UNKNOWNS
    from ..simulate.singles import single

    names, snrs_db = class_list(classes, (*PACKAGES, *PAPER_UNKNOWNS)), snr_range(snr)
    make_folder(out)
    jobs = [(name, number, out / f"{name}_{number:04}") for name in names for number in range(count)]
    for *_, path in jobs:
        check_pair_writable(path, force)
    with progress_bar("Simulating", len(jobs)) as advance:
        for name, number, path in jobs:
            description = f"Simulated by rfsei simulate standards: {name} number {number}, SNR {snr} dB, seed {seed}"
            single(name, number, seed, snrs_db).write(path, description, force)
            advance()
    print(f"Wrote {len(jobs)} simulated recordings to {out}")
