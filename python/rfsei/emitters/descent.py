"""Fitting a network to single frames: seeded, stopped early, and resumed from its last checkpoint."""

import copy
import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Integers, Samples
from ..errors import RfseiError
from ..files import atomic_path, writing_errors
from .dataset import Dataset
from .model import as_planes
from .networks import Ensemble, build
from .noise import add_noise
from .recipe import MEMBERS, Recipe
from .views import WIDE_SNRS_DB

BATCH = 64
LEARNING_RATE = 2e-3
FEWEST_STEPS = 400  # which a small set reaches only with more epochs
ROUND_STEPS = (100, 1000)  # between checks on the validation frames
PATIENCE = 5  # rounds
MOST_CHECKED = 512  # frames
DECISION_SHARE = 0.1  # of the steps, for an ensemble's last layer


class Frames:
    """Draws frames from a dataset, with fresh noise."""

    def __init__(self, data: Dataset, emitters: tuple[str, ...], snr_db: tuple[float, float] | None) -> None:
        self._data, self._labels, self._snr_db = data, data.labels(emitters), snr_db
        self._counts = data.frame_counts
        self._ends = np.cumsum(self._counts)
        self.count = int(self._counts.sum())

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Samples, Integers]:
        numbers, length = rng.integers(self.count, size=count), self._data.frame_length
        bursts = np.searchsorted(self._ends, numbers, "right")
        starts = (numbers - self._ends[bursts] + self._counts[bursts]) * length
        frames = [
            self._data.samples(burst)[start : start + length] for burst, start in zip(bursts, starts, strict=True)
        ]
        return add_noise(np.stack(frames), rng.uniform(*(self._snr_db or WIDE_SNRS_DB), count), rng), self._labels[
            bursts
        ]


def fit_network(
    training: Dataset,
    validation: Dataset,
    recipe: Recipe,
    checkpoints: Path | None,
    on_progress: Callable[[float], object],
) -> nn.Module:
    """An ensemble takes up members that were finished before with the same data, recipe and `checkpoints`."""
    fitting, checking = (Frames(part, training.emitters, recipe.snr_db) for part in (training, validation))
    steps = recipe.steps or max(recipe.epochs * math.ceil(fitting.count / BATCH), FEWEST_STEPS * recipe.epochs // 30)
    data = training.digest() + validation.digest()

    def fitted(arch: str, network: nn.Module, steps: int, done: float, share: float) -> nn.Module:
        code = Path(arch.rpartition(":")[0]).read_bytes() if ":" in arch else b""
        key = hashlib.sha256(repr((data, replace(recipe, arch=arch, device="cpu"))).encode() + code).hexdigest()[:16]
        descent = _Descent(network, fitting, checking, recipe, steps, checkpoints and checkpoints / f"{key}.pt")
        return descent.run(lambda part: on_progress(done + share * part))

    def fresh(arch: str) -> nn.Module:
        torch.manual_seed(recipe.seed)
        return build(arch, len(training.emitters), training.frame_length)

    if recipe.arch != "ensemble":
        return fitted(recipe.arch, fresh(recipe.arch), steps, 0, 1)
    share = 1 / (len(MEMBERS) + 1)
    members = [fitted(arch, fresh(arch), steps, place * share, share) for place, arch in enumerate(MEMBERS)]
    return fitted(recipe.arch, Ensemble(members), math.ceil(steps * DECISION_SHARE), 1 - share, share)


class _Descent:
    """Each round has its own seed, so a resumed run ends with the weights of an unbroken one."""

    def __init__(
        self,
        network: nn.Module,
        training: Frames,
        validation: Frames,
        recipe: Recipe,
        steps: int,
        checkpoint: Path | None,
    ) -> None:
        self._network, self._training, self._recipe = network.to(recipe.device), training, recipe
        self._steps, self._checkpoint = steps, checkpoint
        self._round_steps = int(np.clip(training.count // BATCH, *ROUND_STEPS))
        self._checked = self._tensors(*validation.draw(np.random.default_rng(recipe.seed), MOST_CHECKED))
        self._optimiser = torch.optim.Adam([each for each in network.parameters() if each.requires_grad], fused=True)
        self._state: dict[str, Any] = {"step": 0, "stale": 0, "loss": math.inf, "best": None}

    def run(self, on_progress: Callable[[float], object]) -> nn.Module:
        self._resume()
        while (first := self._state["step"]) < self._steps and self._state["stale"] < PATIENCE:
            rng = np.random.default_rng([self._recipe.seed, first])
            torch.manual_seed(int(rng.integers(1 << 62)))
            self._network.train()
            self._state["step"] = min(first + self._round_steps, self._steps)
            for step in range(first, self._state["step"]):
                self._step(*self._tensors(*self._training.draw(rng, BATCH)), step)
                on_progress((step + 1) / self._steps)
            self._check()
            self._save()
        if self._state["best"] is None:
            raise RfseiError("Training diverged: the network's outputs are not finite. Check the network.")
        self._network.load_state_dict(self._state["best"])
        return self._network.cpu().eval()

    def _step(self, frames: Tensor, labels: Tensor, step: int) -> None:
        done = (step + 0.5) / self._steps
        self._optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 20, 1, 2 * (1 - done))
        self._optimiser.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(self._network(frames), labels))
        nn.utils.clip_grad_norm_(self._network.parameters(), 5.0)
        self._optimiser.step()

    def _check(self) -> None:
        frames, labels = self._checked
        with torch.no_grad():
            logits = torch.cat([self._network.eval()(batch) for batch in torch.split(frames, BATCH)])
        self._state["stale"] += 1
        if (loss := nn.functional.cross_entropy(logits, labels).item()) < self._state["loss"]:
            self._state.update(stale=0, loss=loss, best=copy.deepcopy(self._network.state_dict()))

    def _tensors(self, frames: Samples, labels: Integers) -> tuple[Tensor, Tensor]:
        device = self._recipe.device
        return torch.from_numpy(as_planes(frames)).to(device), torch.from_numpy(labels).to(device)

    def _save(self) -> None:
        if self._checkpoint:
            with writing_errors(self._checkpoint):
                self._checkpoint.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(self._checkpoint) as draft:
                torch.save([self._state, self._network.state_dict(), self._optimiser.state_dict()], draft)

    def _resume(self) -> None:
        if not self._checkpoint or not self._checkpoint.exists():
            return
        try:
            self._state, weights, moments = torch.load(self._checkpoint, self._recipe.device, weights_only=True)
            self._network.load_state_dict(weights)
            self._optimiser.load_state_dict(moments)
        except Exception as error:  # a damaged archive fails in many ways
            raise RfseiError(f"{self._checkpoint}: is a damaged checkpoint. Remove it to start again.") from error
