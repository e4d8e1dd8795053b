"""The number guard."""

from collections.abc import Sequence

from answers.guards.claims import Claim
from jobs.numbers import Evidence
from schemas.calls import Misstep, MisstepKind
from schemas.tables import Table


def figure_missteps(claim: Claim, language: str, question: str) -> list[Misstep]:
    cells = (str(cell) for table in claim.tables for row in table.rows for cell in row)
    evidence = Evidence("\n; ".join([*(source.text for source in claim.sources), *cells]), language)
    return [
        Misstep(MisstepKind.INVENTED_FIGURE, f"The figure {figure.text[:80]} is not in what its sentence cites.")
        for figure in evidence.unsupported(claim.text)
    ]


def missing_notes(text: str, tables: Sequence[Table], language: str) -> list[str]:
    return [table.gaps for table in tables if table.gaps and table.gaps not in text]
