"""Where a classifier goes wrong across a variable. docs/confusion.md describes the measures."""

from .analysis import Analysis, analyse
from .measures import accuracy, error_entropy, even_entropy, gradient, rates
from .report import write_report
from .significance import attractors, veins
from .tally import confusion_cube

__all__ = [
    "Analysis",
    "accuracy",
    "analyse",
    "attractors",
    "confusion_cube",
    "error_entropy",
    "even_entropy",
    "gradient",
    "rates",
    "veins",
    "write_report",
]
