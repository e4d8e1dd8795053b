"""Reads the figures that a text states, and tells which of them a source does not support."""

from jobs.numbers.evidence import RECIPE, Evidence
from jobs.numbers.figure import Figure, Unit
from jobs.numbers.reader import LANGUAGES, read_figures, read_in_any_language

__all__ = ["LANGUAGES", "RECIPE", "Evidence", "Figure", "Unit", "read_figures", "read_in_any_language"]
