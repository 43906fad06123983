"""The network of Shebert, Kirk and Buehrer (arXiv 2302.03749), and ours, which grew from it. Needs PyTorch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from . import paper_features
from .features import FACTS, POINTS, ROWS, STEPS, TRACKS

KERNELS = (3, 7)
FILTERS, PAPER_FILTERS = (12, 16, 16), (8, 16, 16)  # per branch, in each block
TIMELINE_LAYERS = ((16, 8, 4), (32, 6, 2), (48, 6, 2))  # filters, kernel and stride; the last sees 1.2 ms
HEAD_STEPS = 3  # of the last layer, which cover the signal's first slots
HIDDEN, PAPER_HIDDEN = 160, 64
FACT_UNITS = 32
PARTS = [len(ROWS) * POINTS, len(TRACKS) * STEPS, len(FACTS)]  # of a feature vector
DROPOUT = 0.25
LEAST_SPREAD = 0.05  # keeps a feature that hardly varied in training from being magnified


class ConvolutionBlock(nn.Module):
    """Two kernel sizes side by side, then batch normalisation, pooling by two and ReLU."""

    def __init__(self, channels: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.branches = nn.ModuleList(_convolution(channels, filters, size) for size in KERNELS)
        self.rest = nn.Sequential(
            nn.BatchNorm2d(len(KERNELS) * filters), nn.MaxPool2d((1, 2)), nn.ReLU(), nn.Dropout(dropout)
        )

    def forward(self, rows: Tensor) -> Tensor:
        return self.rest(torch.cat([branch(rows) for branch in self.branches], 1))


class PaperNetwork(nn.Module):
    """Three blocks, each with dropout, then dense layers. The paper's text does not give their sizes."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        blocks, width = _blocks(len(paper_features.ROWS), paper_features.POINTS, PAPER_FILTERS, DROPOUT)
        self.layers = nn.Sequential(
            blocks, nn.Linear(width, PAPER_HIDDEN), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(PAPER_HIDDEN, classes)
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(_as_rows(features, len(paper_features.ROWS), paper_features.POINTS))


class TimelineBranch(nn.Module):
    """Finds patterns of symbols, and tells their strongest and mean match anywhere, and their match at the start."""

    width = TIMELINE_LAYERS[-1][0] * (2 + HEAD_STEPS)

    def __init__(self) -> None:
        super().__init__()
        self.layers, channels = nn.Sequential(), len(TRACKS)
        for filters, size, stride in TIMELINE_LAYERS:
            self.layers.extend((_convolution(channels, filters, size, stride), nn.BatchNorm2d(filters), nn.ReLU()))
            channels = filters

    def forward(self, tracks: Tensor) -> Tensor:
        matches = self.layers(tracks)
        return torch.cat((matches.amax((2, 3)), matches.mean((2, 3)), matches[..., :HEAD_STEPS].flatten(1)), 1)


class Network(nn.Module):
    """Feature vectors in, one logit per class out. `examples` set the scaling of the input."""

    centre: Tensor
    scale: Tensor

    def __init__(self, classes: int, examples: Tensor) -> None:
        super().__init__()
        centre, spread = examples.mean(0), examples.std(0).clamp(min=LEAST_SPREAD)
        for values in (centre, spread):  # a pattern must look the same wherever in the timeline it is
            tracks = torch.split(values, PARTS)[1].view(len(TRACKS), STEPS)
            tracks[:] = tracks.mean(1, keepdim=True)
        self.register_buffer("centre", centre)
        self.register_buffer("scale", 1 / spread)
        # A peak means something only at its own lag or frequency, which a convolution alone cannot tell.
        self.emphasis = nn.Parameter(torch.zeros(len(ROWS) * POINTS))
        self.blocks, width = _blocks(len(ROWS), POINTS, FILTERS, 0.0)
        self.timeline = TimelineBranch()
        self.facts = nn.Sequential(nn.Linear(len(FACTS), FACT_UNITS), nn.ReLU())
        self.dropout = nn.Dropout(DROPOUT)
        self.dense = nn.Sequential(
            nn.Linear(width + TimelineBranch.width + FACT_UNITS, HIDDEN),
            nn.BatchNorm1d(HIDDEN),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN, classes),
        )

    def forward(self, features: Tensor) -> Tensor:
        rows, tracks, facts = torch.split((features - self.centre) * self.scale, PARTS, 1)
        parts = (
            self.dropout(self.blocks(_as_rows(rows * (3 * self.emphasis).exp(), len(ROWS), POINTS))),
            self.timeline(_as_rows(tracks, len(TRACKS), STEPS)),
            self.facts(facts),
        )
        return self.dense(torch.cat(parts, 1))


def _as_rows(values: Tensor, rows: int, points: int) -> Tensor:
    """As images one pixel high with their channels last, which PyTorch trains faster than plain series on a CPU."""
    return values.reshape(-1, rows, 1, points).contiguous(memory_format=torch.channels_last)


def _convolution(channels: int, filters: int, size: int, stride: int = 1) -> nn.Module:
    return nn.Conv2d(channels, filters, (1, size), (1, stride), (0, (size - stride) // 2), bias=False)


def _blocks(rows: int, points: int, filters: Sequence[int], dropout: float) -> tuple[nn.Module, int]:
    """Also return how many values come out."""
    channels = [rows, *(len(KERNELS) * count for count in filters)]
    blocks = (ConvolutionBlock(inputs, count, dropout) for inputs, count in zip(channels, filters, strict=False))
    return nn.Sequential(*blocks, nn.Flatten()), channels[-1] * (points >> len(filters))
