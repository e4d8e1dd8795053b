"""A tender file of any format becomes a paper: its text, and the clauses in it."""

from jobs.reading import pdf
from jobs.reading.papers import read_html, read_paper, read_text
from jobs.reading.sandbox import Sandbox
from schemas.results import fingerprint

RECIPE = fingerprint("reading", 1, pdf.RECIPE)

__all__ = ["RECIPE", "Sandbox", "read_html", "read_paper", "read_text"]
