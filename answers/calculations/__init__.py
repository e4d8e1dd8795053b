"""Figures that the server computes. A caller picks a calculation by name and gives its arguments, and no more."""

from answers.calculations.catalogue import broken_files, calculation, calculations
from answers.calculations.declaration import Calculation
from answers.calculations.running import private_values, run

__all__ = ["Calculation", "broken_files", "calculation", "calculations", "private_values", "run"]
