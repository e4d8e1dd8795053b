"""A draft's sentences, each with what it cites.

A heading or lead-in also has what it `introduces`: all that the answer cites.
"""

from dataclasses import dataclass

from schemas.sources import Source
from schemas.tables import Table


@dataclass(frozen=True)
class Claim:
    """`text` has no citation marks in it. `sources` are all the shown stretches of the documents that it cites."""

    text: str
    sources: tuple[Source, ...] = ()
    tables: tuple[Table, ...] = ()
    introduces: tuple[Source, ...] | None = None
