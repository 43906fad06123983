"""rfsei survey"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..survey.defaults import CLIP_LIMIT_MB, DWELL_S, SETTLE_S
from .messages import warn
from .options import Antenna, Duration, Gain, Ppm, RadioName, Rate, hertz, seconds

if TYPE_CHECKING:
    from ..survey.sweeping import Survey


def frequency_range(text: str) -> tuple[float, float]:
    edges = [hertz(edge) for edge in text.split(":")] if text.count(":") == 1 else []
    # 700:960M lacks a unit, but 9k:6G does not.
    lacks_unit = edges and (edges[1] < 1e4 or (0 < edges[0] < edges[1] / 1e5 and re.match(r"[\d.\s]+:", text)))
    if not edges or lacks_unit or not 0 <= edges[0] < edges[1]:
        raise typer.BadParameter(f"{text!r} is not a range from low to high with a unit on each, such as 700M:6G")
    return edges[0], edges[1]


def survey(
    ranges: Annotated[list[str], typer.Argument(metavar="LOW:HIGH...", help="What to sweep, such as 700M:6G.")],
    log: Annotated[Path, typer.Option(metavar="FILE", help="The log. If it exists, the survey resumes.")] = Path(
        "survey.jsonl"
    ),
    duration: Duration = None,
    sweeps: Annotated[int | None, typer.Option(metavar="N", min=1, help="Stop when the log has N sweeps.")] = None,
    dwell: Annotated[
        float, typer.Option(parser=seconds, metavar="TIME", help="How long to listen per step.")
    ] = DWELL_S,
    settle: Annotated[
        float, typer.Option(parser=seconds, metavar="TIME", help="How much to discard after each retune.")
    ] = SETTLE_S,
    save_unknown: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep SigMF clips of unknowns.")] = None,
    save_limit: Annotated[float, typer.Option(metavar="MB", min=0, help="The most that DIR may hold.")] = CLIP_LIMIT_MB,
    radio: RadioName = "auto",
    rate: Rate = None,
    gain: Gain = None,
    ppm: Ppm = 0.0,
    antenna: Antenna = None,
) -> None:
    """Sweep a range again and again, and log what is there for `rfsei report`.

    It runs until Ctrl-C, --duration or --sweeps. With no radio, try: rfsei survey 755M:875M --radio simulated
    """
    from ..radios import RadioSettings
    from ..survey.clips import Clips
    from ..survey.sweeping import Survey, SurveySettings

    settings = SurveySettings([frequency_range(text) for text in ranges], dwell, settle, duration, sweeps)
    wanted = RadioSettings(radio, sample_rate=rate, gain_db=gain, ppm=ppm, antenna=antenna)
    clips = Clips(save_unknown, save_limit * 1e6) if save_unknown else None
    totals: Counter[str] = Counter()
    try:
        _run(Survey(settings, log, wanted, clips=clips), totals)
    except KeyboardInterrupt:
        print(file=sys.stderr)
    if clips and clips.refused:
        warn(f"{save_unknown} is full, so {clips.refused} clips were not kept.")
    print(f"Logged {_tally(totals)} in {log}. Next: rfsei report {log}")


def _run(running: "Survey", totals: Counter[str]) -> None:
    """Keep one line of progress on a terminal; elsewhere, print one for each sweep."""
    last_reason, is_terminal = None, sys.stderr.isatty()
    clear = "\r\x1b[K" * is_terminal
    for dwell in running.dwells():
        totals.update({"dwells": 1, dwell.status: 1, "records": len(dwell.records)})
        if dwell.reason and dwell.reason != last_reason:
            print(clear, end="", file=sys.stderr)
            warn(f"{dwell.time}: {dwell.status} dwell: {dwell.reason}")
        last_reason = dwell.reason
        if is_terminal or (dwell.step + 1 == running.steps and not dwell.follow_up):
            where = f"Sweep {dwell.sweep + 1}, step {dwell.step + 1} of {running.steps}"
            print(f"{clear}{where}: {_tally(totals)}", end="" if is_terminal else "\n", file=sys.stderr, flush=True)
    print(clear, end="", file=sys.stderr)


def _tally(totals: Counter[str]) -> str:
    return f"{totals['dwells']} dwells ({totals['dropped']} dropped) and {totals['records']} records"
