"""Whitening, after which a radio is known by the direction of its mean. It needs only a few bursts of each."""

import torch
from torch import Tensor, nn

RANK = 48  # directions of correlated variation that are taken out
SHRINKAGE = 0.5
LEAST_RELEVANCE = 0.1  # an enrolled radio may differ where the first ones did not


class Whitener(nn.Module):
    mean: Tensor
    scale: Tensor
    directions: Tensor
    gains: Tensor
    relevance: Tensor

    def __init__(self, values: Tensor, labels: Tensor, bursts_each: float) -> None:
        super().__init__()
        counts = labels.bincount().clamp(min=1)[:, None]
        centres = values.new_zeros(len(counts), values.shape[1]).index_add_(0, labels, values) / counts
        residuals = values - centres[labels]
        spread = residuals.square().mean(0).sqrt()
        self.register_buffer("mean", values.mean(0))
        self.register_buffer("scale", spread + 0.05 * values.std(0) + 1e-4)
        _, strengths, directions = torch.svd_lowrank(residuals / self.scale, min(RANK, *residuals.shape))
        self.register_buffer("directions", directions)
        self.register_buffer("gains", (1 + strengths**2 / len(values) / SHRINKAGE).rsqrt() - 1)
        self.register_buffer("relevance", torch.ones_like(spread))
        by_chance = self._whitened(residuals + self.mean).square().mean(0) / max(bursts_each - 1, 1)
        between = self._whitened(centres[labels]).square().mean(0)
        self.relevance = (1 - by_chance / (between + 1e-12)).clamp(min=LEAST_RELEVANCE).sqrt()
        self.radius = float(self._whitened(values).square().sum(1).mean().sqrt()) + 1e-6

    def forward(self, values: Tensor) -> Tensor:
        """Return unit vectors. The added constant keeps apart two radios that lie the same way from the mean."""
        whitened = self._whitened(values) / self.radius
        lifted = torch.cat((whitened, torch.ones_like(whitened[:, :1])), 1)
        return lifted / lifted.square().sum(1, keepdim=True).sqrt()

    def _whitened(self, values: Tensor) -> Tensor:
        standard = (values - self.mean) / self.scale
        return (standard + (standard @ self.directions * self.gains) @ self.directions.T) * self.relevance
