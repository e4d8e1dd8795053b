"""A quotation must be in the original words of what its sentence cites."""

from collections.abc import Iterator
from functools import cache

from answers.guards.claims import Claim
from answers.guards.figures.literals import Query
from answers.guards.register import Register
from jobs.grounding import QUOTATION, Wording
from schemas.calls import Misstep, MisstepKind
from schemas.tables import Table

LONGEST_TERM = 25  # a model chose the filters and its query's headings, so they may be named but be no statement


class Quotations:
    """A title, or words of the question, in quotation marks is no invention."""

    def __init__(self, register: Register, question: str) -> None:
        titles = {source.title for shown in register.documents.values() for source in shown if source.title}
        self._names = [question, *titles, *(table.title for table in register.tables)]
        self._wording = cache(Wording)

    def missteps_in(self, claim: Claim) -> Iterator[Misstep]:
        for quotation in dict.fromkeys(found[0] for found in QUOTATION.finditer(claim.text)):
            if not any(self._wording(text).says(quotation[1:-1]) for text in self._quotable(claim)):
                detail = f"The quotation {quotation} is not in the source that its sentence cites."
                yield Misstep(MisstepKind.INVENTED_QUOTATION, f"{detail} Copy the words, or use no quotation marks.")

    def _quotable(self, claim: Claim) -> Iterator[str]:
        yield from (source.text for source in claim.sources)
        yield from self._names
        for table in claim.tables:
            yield from _queried(table, table.query) if table.query else _calculated(table)


def _calculated(table: Table) -> Iterator[str]:
    yield from (column.title for column in table.columns)
    yield from (cell for row in table.rows for cell in row if isinstance(cell, str))
    yield from (str(value) for value in table.filters.values() if len(str(value)) <= LONGEST_TERM)


def _queried(table: Table, query: str) -> Iterator[str]:
    """Only what comes from the data, since the model wrote the headings and may have written a cell."""
    real, written = Query(query, len(table.columns)).real_columns, _letters(query)
    cells = (row[place] for row in table.rows for place in real)
    yield from (cell for cell in cells if isinstance(cell, str) and _letters(cell) not in written)
    yield from (column.title for column in table.columns if len(column.title) <= LONGEST_TERM)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
