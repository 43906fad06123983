"""rfsei simulate scene"""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..standards import PACKAGES
from .messages import warn
from .options import Force, hertz, seconds
from .simulation_options import Classes, Seed, Snr, class_list, snr_range

BAND_RATE, SHARED_RATE = 61.44e6, 25e6
SHARING = ("lte_dl", "wifi", "ble")


def simulate_scene(
    out: Annotated[Path, typer.Option(metavar="NAME", help="The SigMF pair to write, with or without a suffix.")],
    rate: Annotated[
        float | None, typer.Option(parser=hertz, metavar="HZ", help="Sample rate.  [default: 61.44M; 25M with --array]")
    ] = None,
    duration: Annotated[float, typer.Option(parser=seconds, metavar="TIME", help="The length, such as 40ms.")] = 0.04,
    snr: Snr = "20",
    classes: Classes = None,
    array: Annotated[
        str | None, typer.Option(metavar="X0,X1,...", help="Antennas, in wavelengths; or circle:COUNT:RADIUS.")
    ] = None,
    azimuths: Annotated[
        str | None, typer.Option(metavar="DEG,...", help="With --array: each class's direction. By default, random.")
    ] = None,
    phases: Annotated[
        str | None, typer.Option(metavar="DEG,...", help="With --array: each channel's own phase error.")
    ] = None,
    apart: Annotated[bool, typer.Option("--apart", help="With --array: side by side, not on one frequency.")] = False,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Write one busy band, with signals side by side in white noise.

    By default the classes are all the standards, and fm and ofdm as unknown. With --array they are lte_dl, wifi
    and ble, on one frequency and from different directions.
    """
    from ..recordings.writing import check_pair_writable
    from ..sensing.array.geometry import Geometry
    from ..simulate import scene as scenes
    from ..simulate.array_scene import Site, array_scene

    is_shared = array is not None and not apart
    names, snrs_db = class_list(classes, SHARING if is_shared else (*PACKAGES, "fm", "ofdm")), snr_range(snr)
    check_pair_writable(out, force)
    rate = (SHARED_RATE if is_shared else BAND_RATE) if rate is None else rate
    if array is not None:
        site = Site(Geometry.parse(array), _degrees(azimuths, "--azimuths"), _degrees(phases, "--phases"), apart)
        band = array_scene(names, site, rate, duration, snrs_db, seed)
    elif azimuths or phases or apart:
        raise SettingError("--azimuths, --phases and --apart are for an array. Give --array too.")
    else:
        band = scenes.scene(names, rate, duration, snrs_db, seed)
    sent = {truth.kind for truth in band.truths}
    if missing := [name for name in names if name not in sent]:
        warn(f"no room for {', '.join(missing)}. Give a higher --rate.")
    path = band.write(out, f"Simulated by rfsei simulate scene: {','.join(names)}, SNR {snr} dB, seed {seed}", force)
    print(f"Wrote {len(band.truths)} simulated signals to {path}")


def _degrees(text: str | None, option: str) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise SettingError(f"{option} is {text!r}, but must be degrees with commas between, such as -30,10") from None
