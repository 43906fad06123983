"""The paper's networks, and a user's own. Each maps [frame, I or Q, sample] at unit power to logits."""

import runpy
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from ..errors import RfseiError

SHORTEST_FRAME = 16


def _block(layer: nn.Module, normalisation: nn.Module) -> nn.Sequential:
    return nn.Sequential(layer, nn.ReLU(), normalisation)


def _convolution(inputs: int, filters: int, size: int, stride: int = 1) -> nn.Sequential:
    return _block(nn.Conv1d(inputs, filters, size, stride, size // 2), nn.BatchNorm1d(filters))


def _front() -> nn.Sequential:
    """256 filters of 1 by 7, then 80 of 2 by 7, which join I and Q."""
    return nn.Sequential(
        nn.Unflatten(1, (1, 2)),
        _block(nn.Conv2d(1, 256, (1, 7)), nn.BatchNorm2d(256)),
        _block(nn.Conv2d(256, 80, (2, 7)), nn.BatchNorm2d(80)),
        nn.Flatten(1, 2),
    )


def cnn(classes: int, length: int) -> nn.Module:
    dense = _block(nn.Linear(80 * (length - 12), 256), nn.BatchNorm1d(256))
    return nn.Sequential(_front(), nn.Flatten(), dense, nn.Linear(256, classes))


def fullconv(classes: int, length: int) -> nn.Module:
    layers = _convolution(80, 96, 9, 2), _convolution(96, 128, 5, 2), _convolution(128, 256, 3, 2)
    return nn.Sequential(_front(), *layers, nn.Conv1d(256, classes, 1), nn.AdaptiveAvgPool1d(1), nn.Flatten())


class Lstm(nn.Module):
    def __init__(self, classes: int, length: int) -> None:
        super().__init__()
        self.convolution = _convolution(2, 64, 7)
        self.memory = nn.LSTM(64, 128, 2, batch_first=True)
        self.decision = nn.Linear(128, classes)

    def forward(self, frames: Tensor) -> Tensor:
        return self.decision(self.memory(self.convolution(frames).transpose(1, 2))[0].mean(1))


class Cldnn(nn.Module):
    def __init__(self, classes: int, length: int) -> None:
        super().__init__()
        self.first = _convolution(2, 50, 7)
        self.others = nn.Sequential(_convolution(50, 50, 7), _convolution(50, 50, 7))
        self.memory = nn.LSTM(100, 64, batch_first=True)
        self.decision = nn.Sequential(_block(nn.Linear(64, 256), nn.BatchNorm1d(256)), nn.Linear(256, classes))

    def forward(self, frames: Tensor) -> Tensor:
        first = self.first(frames)
        joined = torch.cat((first, self.others(first)), 1)
        return self.decision(self.memory(joined.transpose(1, 2))[0].mean(1))


class Ensemble(nn.Module):
    """Trained members, which stay as they are, under a convolution across their outputs that starts as their mean."""

    def __init__(self, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members).requires_grad_(False)
        self.decision = nn.Conv1d(len(members), 1, 1, bias=False)
        nn.init.constant_(self.decision.weight, 1 / len(members))

    def forward(self, frames: Tensor) -> Tensor:
        opinions = [member.eval()(frames).log_softmax(1) for member in self.members]
        return self.decision(torch.stack(opinions, 1))[:, 0]


def build(arch: str, classes: int, length: int) -> nn.Module:
    if factory := {"cnn": cnn, "fullconv": fullconv, "lstm": Lstm, "cldnn": Cldnn}.get(arch):
        if length < SHORTEST_FRAME:
            raise RfseiError(f"The {arch} needs frames of {SHORTEST_FRAME} samples or more. Export longer ones.")
        return factory(classes, length)
    file, _, name = arch.rpartition(":")
    wanted = (
        f"{name}(classes, frame_length) must return a torch module that maps [batch, 2, {length}] to [batch, {classes}]"
    )
    if not Path(file).is_file():
        raise RfseiError(f"{file}: is not a file. Give --arch FILE.py:FACTORY.")
    try:
        network = runpy.run_path(file)[name](classes, length)
        shape = list(network.eval()(torch.zeros(2, 2, length)).shape)
    except Exception as error:  # it is the user's code
        raise RfseiError(f"{file}: {wanted}, but raised {error!r}.") from error
    if shape != [2, classes]:
        raise RfseiError(f"{file}: {wanted}, but gave {shape} for a batch of 2.")
    return network
