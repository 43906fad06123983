"""Repeat the experiments of Shebert, Kirk and Buehrer (arXiv 2302.03749) on fresh simulated scenes.

It trains the models that it compares, prints Markdown tables, and draws figures.png among the logs. A run that is
stopped goes on where it was. Everything grows with --trials, unless --main or --rounds sets its size.
"""

import sys
import zlib
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "standards"))

import plots
from experiments import UNPROVABLE, prove_scene, score_scene, time_networks, time_scene
from models import CLASSES, UNKNOWNS, trained
from results import MAIN_SNR_DB, SNRS_DB, Results
from trials import Case, Outcome, in_turn, options, print_table, run

from gnuradio.rfsei.classify.cnn import SHIPPED_MODEL, StandardsCnn
from gnuradio.rfsei.classify.hybrid import Analyser

ROUNDS_PER_TRIAL = 8  # of training scenes
MAIN_FACTOR, HEADLINE_FACTOR = 5, 15  # more trials at MAIN_SNR_DB, and for the figures that must tell 99% from 98%
SCAN_SNRS_DB, SCAN_DIVISOR = (10, 15), 4  # scans are slow, so other SNRs get fewer
CONDITIONS = ("plain", "harsh")
BASELINES = ("all seven verifiers", "those that apply")
LOOKALIKES = ("ofdm", "sc_fdma")


def plain(names: Iterable[str], snrs_db: Sequence[int]) -> list[str]:
    return [f"{name} {snr_db} plain" for name in names for snr_db in snrs_db]


def cnn_cases(trials: int, headline: int) -> list[Case]:
    main = [f"{name} {MAIN_SNR_DB} {conditions}" for name in (*CLASSES, *UNKNOWNS) for conditions in CONDITIONS]
    rest = plain((*CLASSES, *UNKNOWNS), SNRS_DB)
    known = in_turn(plain(CLASSES, [MAIN_SNR_DB]), headline)
    return list(dict.fromkeys(known + in_turn(main, MAIN_FACTOR * trials) + in_turn(rest, trials)))


def scan_cases(trials: int, headline: int) -> list[Case]:
    """The first scenes of each case are the same however many follow."""
    names = (*CLASSES, UNPROVABLE, *UNKNOWNS)
    cases = in_turn(plain(names, SNRS_DB), max(trials // SCAN_DIVISOR, 1))
    cases += in_turn(plain(names, SCAN_SNRS_DB), min(trials, headline))
    return list(dict.fromkeys(cases + in_turn(plain(CLASSES, SCAN_SNRS_DB), headline)))


def print_cnns(results: Results) -> None:
    def row(model: str, conditions: str) -> list[str]:
        case = MAIN_SNR_DB, conditions
        shares = [results.top(model, count, CLASSES, *case) for count in (1, 2)]
        shares += [results.right(model, names, *case) for names in (CLASSES, *([kind] for kind in LOOKALIKES))]
        return [model, conditions, *(f"{share:.1%}" for share in shares)]

    rows = [
        row(model, conditions)
        for model in ("ours", "ours_on_fullest", "paper", "paper_ideal", "small")
        for conditions in CONDITIONS
    ]
    print_table(["Model", "Conditions", "Closed set", "Top 2", "Known kept", "OFDM rejected", "SC-FDMA rejected"], rows)

    def cells(name: str, conditions: str) -> list[str]:
        case = MAIN_SNR_DB, conditions
        closed = f"{results.top('ours', 1, [name], *case):.1%}" if name in CLASSES else ""
        return [
            "{} of {}".format(*results.isolated([name], *case)),
            closed,
            f"{results.right('ours', [name], *case):.1%}",
        ]

    headings = [f"{heading}, {each}" for each in CONDITIONS for heading in ("Isolated", "Closed set", "Open set")]
    print_table(
        ["Signal", *headings], [[name, *cells(name, "plain"), *cells(name, "harsh")] for name in (*CLASSES, *UNKNOWNS)]
    )
    rows = [
        [kind, *(f"{results.right(model, [kind]):.0%}" for model in ("small", f"small_without_{kind}", "paper"))]
        for kind in UNKNOWNS
    ]
    print_table(["Rejected", "Small, in training", "Small, left out", "--arch paper"], rows)


def print_scans(results: Results) -> None:
    def count(mode: str, names: tuple[str, ...], snrs_db: tuple[int, ...]) -> str:
        rights = [right for name in names for snr_db in snrs_db for right in results.proofs(mode, name, snr_db)]
        return f"{sum(rights)} of {len(rights)}"

    groups = {name: (name,) for name in CLASSES} | {
        "all known": CLASSES,
        f"{UNPROVABLE}, left unknown": (UNPROVABLE,),
        "unknown": UNKNOWNS,
    }
    columns = {f"{snr_db} dB": (snr_db,) for snr_db in SCAN_SNRS_DB} | {"all SNRs": SNRS_DB}
    modes = ("hybrid", "expert")
    print_table(
        ["Right", *(f"{mode}, {heading}" for mode in modes for heading in columns)],
        [
            [row, *(count(mode, names, snrs) for mode in modes for snrs in columns.values())]
            for row, names in groups.items()
        ],
    )
    times = {name: results.cpu_s([name]) for name in CLASSES} | {"all known": results.cpu_s()}
    rows = [
        [
            name,
            *(f"{1e3 * time_s:.1f}" for time_s in each.values()),
            *(f"{each[one] / each['hybrid']:.1f}" for one in BASELINES),
        ]
        for name, each in times.items()
    ]
    print_table(["CPU ms", *times["all known"], *(f"{one} / hybrid" for one in BASELINES)], rows)


def scan(arguments: Namespace, version: str, headline: int) -> dict[str, list[Outcome]]:
    analysers = {mode: Analyser(mode, model=arguments.model) for mode in ("cnn", "hybrid", "expert")}
    analysers["hybrid, top 2"] = Analyser(top=2, model=arguments.model)
    experiments = {
        "hybrid": (scan_cases(arguments.trials, headline), partial(prove_scene, analysers["hybrid"])),
        "expert": (scan_cases(arguments.trials, 0), partial(prove_scene, analysers["expert"])),
        "times": (in_turn(plain(CLASSES, SCAN_SNRS_DB), arguments.trials), partial(time_scene, analysers)),
    }
    return {name: run(f"{name}-{version}", arguments, *experiment) for name, experiment in experiments.items()}


def main() -> None:
    parser = options(__doc__, 100, "scenes for each signal and SNR")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL, help="ours; the shipped model unless given")
    parser.add_argument("--main", type=int, help="scenes of each standard for the CNN at 10 dB; scans get half")
    parser.add_argument("--rounds", type=int, help="as `train standards --scenes`, for the models that are compared")
    parser.add_argument("--only", choices=("training", "scans"), help="do that part alone, to use another core")
    arguments = parser.parse_args()
    trials, arguments.logs = arguments.trials, arguments.logs / "classify"
    headline, rounds = arguments.main or HEADLINE_FACTOR * trials, arguments.rounds or ROUNDS_PER_TRIAL * trials
    arguments.logs.mkdir(parents=True, exist_ok=True)
    version = f"{zlib.crc32(arguments.model.read_bytes()):08x}"
    compared = {} if arguments.only == "scans" else trained(arguments.logs, rounds, arguments.seed)
    outcomes = {} if arguments.only == "training" else scan(arguments, version, headline // 2)
    if arguments.only:
        return

    models = {"ours": StandardsCnn(arguments.model), **compared}
    cases = cnn_cases(trials, headline)
    outcomes["scores"] = run(f"cnns-{version}-{rounds}", arguments, cases, partial(score_scene, models))
    results = Results(outcomes, models)
    print_cnns(results)
    print_scans(results)
    times = time_networks({name: models[name] for name in ("ours", "paper")}, arguments.seed)
    rows = [
        [name, f"{1e3 * ours:.2f}", f"{1e3 * paper:.2f}", f"{ours / paper:.2f}"]
        for name, (ours, paper) in times.items()
    ]
    print_table(["Features and inference, CPU ms", "Ours", "--arch paper", "Ratio"], rows)
    plots.draw(results, arguments.logs / "figures.png")


if __name__ == "__main__":
    main()
