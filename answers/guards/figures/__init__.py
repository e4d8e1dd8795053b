"""The number guard: a claim's figures, its period, and the rows that it gives them to."""

from answers.guards.figures.checking import figure_missteps
from answers.guards.figures.notes import missing_notes

__all__ = ["figure_missteps", "missing_notes"]
