"""A tender file of any format becomes a paper: its text, and the clauses in it.

`formats` picks the reader (`pdf`, `word`, `excel`, `web`, `plain`), which gives `blocks`. `assembly` joins those into
the text, and `clauses` cuts them up. `sandbox` runs all of this in a child process.
"""

from jobs.reading import pdf
from jobs.reading.papers import read_html, read_paper, read_text
from jobs.reading.sandbox import Sandbox
from schemas.results import fingerprint

RECIPE = fingerprint("reading", 1, pdf.RECIPE)

__all__ = ["RECIPE", "Sandbox", "read_html", "read_paper", "read_text"]
