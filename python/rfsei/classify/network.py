"""The network of Shebert, Kirk and Buehrer (arXiv 2302.03749), and ours, which grew from it. Needs PyTorch."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from . import paper_features
from .features import FACTS, PARTS, POINTS, ROWS, START_FACTS, START_ROWS, STEPS, TRACKS

KERNELS = (3, 7)
PAPER_FILTERS = (8, 16, 16)  # per branch, in each block
# Filters, kernel and stride. Strides cost half as much as pooling, and did as well.
ROW_LAYERS = ((24, 4, 2), (32, 4, 2), (32, 4, 2))
TIMELINE_LAYERS = ((16, 8, 4), (24, 6, 2), (32, 6, 2))  # the last sees 1.2 ms
HEAD_STEPS = 3  # of the last layer, which cover the signal's first slots
HIDDEN, PAPER_HIDDEN = 128, 64
FACT_UNITS = 32
ALL_ROWS = len(ROWS) + len(START_ROWS)
DROPOUT = 0.25
LEAST_SPREAD = 0.05  # keeps a feature that hardly varied in training from being magnified


class ConvolutionBlock(nn.Module):
    """Two kernel sizes side by side, then batch normalisation, pooling by two and ReLU."""

    def __init__(self, channels: int, filters: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(_convolution(channels, filters, size) for size in KERNELS)
        self.rest = nn.Sequential(
            nn.BatchNorm2d(len(KERNELS) * filters), nn.MaxPool2d((1, 2)), nn.ReLU(), nn.Dropout(DROPOUT)
        )

    def forward(self, rows: Tensor) -> Tensor:
        return self.rest(torch.cat([branch(rows) for branch in self.branches], 1))


class PaperNetwork(nn.Module):
    """Three blocks, each with dropout, then dense layers. The paper's text does not give their sizes."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        channels = [len(paper_features.ROWS), *(len(KERNELS) * count for count in PAPER_FILTERS)]
        width = channels[-1] * (paper_features.POINTS >> len(PAPER_FILTERS))
        self.layers = nn.Sequential(
            *map(ConvolutionBlock, channels, PAPER_FILTERS),
            nn.Flatten(),
            nn.Linear(width, PAPER_HIDDEN),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(PAPER_HIDDEN, classes),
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
        self.layers = _strided(len(TRACKS), TIMELINE_LAYERS)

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
            tracks = torch.split(values, list(PARTS))[1].view(len(TRACKS), STEPS)
            tracks[:] = tracks.mean(1, keepdim=True)
        self.register_buffer("centre", centre)
        self.register_buffer("scale", 1 / spread)
        # A peak means something only at its own lag or frequency, which a convolution alone cannot tell.
        self.emphasis = nn.Parameter(torch.zeros(ALL_ROWS * POINTS))
        self.rows = _strided(ALL_ROWS, ROW_LAYERS).extend((nn.MaxPool2d((1, 2)), nn.Flatten(), nn.Dropout(DROPOUT)))
        row_width = ROW_LAYERS[-1][0] * POINTS // math.prod(stride for *_, stride in ROW_LAYERS) // 2
        self.timeline = TimelineBranch()
        self.facts = nn.Sequential(nn.Linear(len(FACTS) + len(START_FACTS), FACT_UNITS), nn.ReLU())
        self.dense = nn.Sequential(
            nn.Linear(row_width + TimelineBranch.width + FACT_UNITS, HIDDEN),
            nn.BatchNorm1d(HIDDEN),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN, classes),
        )

    def forward(self, features: Tensor) -> Tensor:
        scaled = (features - self.centre) * self.scale
        rows, tracks, facts, start_rows, start_facts = torch.split(scaled, list(PARTS), 1)
        rows = torch.cat((rows, start_rows), 1) * (3 * self.emphasis).exp()
        parts = (
            self.rows(_as_rows(rows, ALL_ROWS, POINTS)),
            self.timeline(_as_rows(tracks, len(TRACKS), STEPS)),
            self.facts(torch.cat((facts, start_facts), 1)),
        )
        return self.dense(torch.cat(parts, 1))


def _as_rows(values: Tensor, rows: int, points: int) -> Tensor:
    """As images one pixel high with their channels last, which PyTorch trains faster than plain series on a CPU."""
    return values.reshape(-1, rows, 1, points).contiguous(memory_format=torch.channels_last)


def _strided(channels: int, shapes: Sequence[tuple[int, int, int]]) -> nn.Sequential:
    layers = nn.Sequential()
    for filters, size, stride in shapes:
        layers.extend((_convolution(channels, filters, size, stride), nn.BatchNorm2d(filters), nn.ReLU()))
        channels = filters
    return layers


def _convolution(channels: int, filters: int, size: int, stride: int = 1) -> nn.Module:
    return nn.Conv2d(channels, filters, (1, size), (1, stride), (0, (size - stride) // 2), bias=False)
