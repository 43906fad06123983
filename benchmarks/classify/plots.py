"""The paper's figures from our trials. Crosses and notes mark the numbers that its text gives."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from models import CLASSES, UNKNOWNS
from results import MAIN_SNR_DB, SNRS_DB, Results
from scipy.special import expit

NAMES = {"ours": "our model", "paper": "--arch paper"}
LOGITS = np.linspace(-6, 10, 65)


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(16, 17), layout="constrained")
    figure.suptitle("Simulated signals, plain conditions. A cross is a number from the text of arXiv 2302.03749.")
    panels = iter(figure.subplots(4, 3).flat)
    _isolation(next(panels), results)
    for model in NAMES:
        _sweep(next(panels), results, model)
    _confusion(next(panels), results, "ours", closed=True)
    for model in NAMES:
        _confusion(next(panels), results, model, closed=False)
    _ranks(next(panels), results)
    _classifiers(next(panels), results, CLASSES, "known", {15: 0.95})
    _classifiers(next(panels), results, UNKNOWNS, "unknown", {})
    _confusion(next(panels), results, "paper", closed=True)
    _cost(next(panels), results)
    _left_out(next(panels), results)
    figure.savefig(path, dpi=70)


def _against_snr(axes: Axes, title: str, curves: dict[str, list[float]], paper: dict[int, float]) -> None:
    for (label, shares), style in zip(curves.items(), ("o-", "s--", "^-.", "v:"), strict=False):
        axes.plot(SNRS_DB, shares, style, label=label)
    if paper:
        axes.plot(list(paper), list(paper.values()), "kx", markersize=12, label="paper")
    axes.set(title=title, xlabel="SNR, dB", ylabel="share of all scenes right", ylim=(0, 1.03))
    axes.grid()
    axes.legend(loc="lower right")


def _isolation(axes: Axes, results: Results) -> None:
    models = {
        "ours": "our model",
        "paper": "paper's, trained through isolation",
        "paper_ideal": "paper's, trained without",
        "paper_ideal_on_ideal": "paper's, trained and tested without",
    }
    curves = {label: results.of_all(partial(results.top, model, 1), CLASSES) for model, label in models.items()}
    _against_snr(axes, "Closed set, with and without isolation (figure 5)", curves, {10: 0.976, 20: 0.985})


def _ranks(axes: Axes, results: Results) -> None:
    curves = {
        f"{label}, top {count}": results.of_all(partial(results.top, model, count), CLASSES)
        for model, label in NAMES.items()
        for count in (1, 2)
    }
    _against_snr(axes, "Top 1 and top 2 (figure 11; the cross is top 2)", curves, {20: 0.99})


def _classifiers(axes: Axes, results: Results, names: tuple[str, ...], kind: str, paper: dict[int, float]) -> None:
    curves = {mode: [results.proved(mode, names, snr_db) for snr_db in SNRS_DB] for mode in ("hybrid", "expert")}
    for model, label in NAMES.items():
        curves[f"cnn, {label}"] = results.of_all(partial(results.right, model), names)
    _against_snr(axes, f"Three classifiers, {kind} signals (figures 14, 15)", curves, paper)


def _sweep(axes: Axes, results: Results, model: str) -> None:
    for label, names in {"known kept": CLASSES, **{f"{kind} rejected": [kind] for kind in UNKNOWNS}}.items():
        axes.plot(LOGITS, [results.right(model, names, threshold=level) for level in expit(LOGITS)], label=label)
    threshold = results.thresholds[model]
    axes.axvline(np.log(threshold / (1 - threshold)), color="grey", linestyle=":", label="stored threshold")
    axes.plot([6] * 4, [1, 0.95, 0.85, 0.01], "kx", label="paper: AM and FM, SC, known, OFDM")
    axes.set(title=f"Threshold at {MAIN_SNR_DB} dB, {NAMES[model]} (figure 8)", xlabel="logit", ylabel="share")
    axes.legend(fontsize="small")


def _confusion(axes: Axes, results: Results, model: str, closed: bool) -> None:
    rows, columns = (CLASSES, CLASSES) if closed else ((*CLASSES, *UNKNOWNS), (*CLASSES, "unknown"))
    decided = [results.decisions(model, name, threshold=0 if closed else None) for name in rows]
    shares = np.array([np.bincount(row, minlength=len(columns)) / max(len(row), 1) for row in decided])
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(shares >= 0.005):
        share = shares[row, column]
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color="w" if share > 0.5 else "k")
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    kind, number = ("Closed", 6) if closed else ("Open", 9)
    axes.set_title(f"{kind} set at {MAIN_SNR_DB} dB in %, {NAMES[model]} (figure {number})")


def _cost(axes: Axes, results: Results) -> None:
    times = results.cpu_s()
    axes.bar_label(axes.barh(list(times), 1e3 * np.array(list(times.values()))), fmt="%.1f")
    axes.set(title="CPU time per known signal (paper: hybrid 2 to 7 times less)", xlabel="ms", xmargin=0.15)


def _left_out(axes: Axes, results: Results) -> None:
    places = np.arange(len(UNKNOWNS))
    axes.bar(places - 0.2, [results.right("small", [kind]) for kind in UNKNOWNS], 0.4, label="in training")
    unseen = [results.right(f"small_without_{kind}", [kind]) for kind in UNKNOWNS]
    axes.bar(places + 0.2, unseen, 0.4, label="left out")
    axes.plot(places + 0.2, [1, 1, 0.95, 0.01, 0.01], "kx", markersize=12, label="paper")
    axes.set_xticks(places, UNKNOWNS)
    axes.set(title=f"Rejection at {MAIN_SNR_DB} dB by a small model of ours", ylabel="share")
    axes.legend(loc="lower left")
