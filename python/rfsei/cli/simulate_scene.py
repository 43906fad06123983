"""rfsei simulate scene"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..standards import PACKAGES
from .options import hertz
from .simulation_options import Classes, Force, Seed, Snr, class_list, snr_range


def simulate_scene(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The SigMF pair to write, with or without a suffix.")],
    rate: Annotated[float, typer.Option(parser=hertz, metavar="HZ", help="Sample rate.")] = "61.44M",  # type: ignore[assignment]
    duration: Annotated[float, typer.Option(metavar="SECONDS", help="The recording's length.")] = 0.04,
    snr: Snr = "20",
    classes: Classes = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Write one busy band, with signals side by side in white noise.

    By default the classes are the seven standards, and fm and ofdm as unknown.
    """
    from ..simulate import scene as scenes
    from ..simulate.truth import check_pair_writable

    names, snrs_db = class_list(classes, (*PACKAGES, "fm", "ofdm")), snr_range(snr)
    check_pair_writable(out, force)
    band = scenes.scene(names, rate, duration, snrs_db, seed)
    sent = {truth.kind for truth in band.truths}
    if missing := [name for name in names if name not in sent]:
        print(f"rfsei: warning: no room for {', '.join(missing)}. Give a higher --rate.", file=sys.stderr)
    path = band.write(out, f"Simulated by rfsei simulate scene: {','.join(names)}, SNR {snr} dB, seed {seed}", force)
    print(f"Wrote {len(band.truths)} simulated signals to {path}")
