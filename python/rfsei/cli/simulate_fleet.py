"""rfsei simulate fleet"""

from pathlib import Path
from typing import Annotated

import typer

from .options import Force
from .progress import progress_bar


def simulate_fleet(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to, which is made if need be.")],
    radios: Annotated[int, typer.Option(metavar="N", help="Radios in the fleet.")] = 64,
    receivers: Annotated[int, typer.Option(metavar="N", help="Receivers, each with its own recordings.")] = 4,
    bursts: Annotated[int, typer.Option(metavar="N", help="Bursts of each radio at each receiver.")] = 20,
    frames: Annotated[int, typer.Option(metavar="N", help="A burst's length, in frames of 128 samples.")] = 244,
    gap: Annotated[int, typer.Option(metavar="N", help="Samples of noise before each burst.")] = 2048,
    modulations: Annotated[
        str, typer.Option(metavar="A,B,...", help="What each burst may use.")
    ] = "ook,msk,2fsk,4fsk,gfsk",
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Draws other radios and receivers.")] = 0,
    day: Annotated[int, typer.Option(metavar="N", min=0, help="Draws other bursts from the same hardware.")] = 0,
    force: Force = False,
) -> None:
    """Write recordings of nearly identical sub-GHz radios, with each burst labelled by its radio."""
    from ..simulate.fleet import Fleet

    names = tuple(name.strip().lower() for name in modulations.split(","))
    fleet = Fleet(
        radios=radios, receivers=receivers, bursts=bursts, frames=frames, gap=gap, modulations=names, seed=seed, day=day
    )
    total = radios * receivers * bursts
    with progress_bar("Simulating", total) as advance:
        paths = fleet.write(out, force, advance)
    print(f"Wrote {total} simulated bursts from {radios} radios to {len(paths)} recordings in {out}")
