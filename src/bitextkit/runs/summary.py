"""What a run produced."""

from bitextkit.runs.result import Run

__all__ = ["Run"]
