"""The matrix as CSV and as JSON."""

import codecs
import csv
import re
from itertools import chain
from typing import IO, Any

from pydantic_core import to_jsonable_python

from answers.matrix.rows import (
    FRONT,
    Value,
    columns,
    orphans,
    others,
    own_rows,
    removed_rows,
    repeat_groups,
    requirement_rows,
)
from schemas.tenders import Decision, Matrix, PackClause

VIEW_COLUMNS = (
    "id", "pack", "document_id", "file", "page", "section", "start_offset", "end_offset", "text", "category",
    "strength", "found_by", "method", "position", "number", "lead_in", "phase", "amounts", "dates",
)  # fmt: skip
MOST_REPEATS = 100
# Where lists are separated by semicolons, Excel also starts a cell after each semicolon and line break in a text.
FORMULA_START = re.compile(r"(^\s*|[;\r\n])(?=[=+\-@])")


def write_csv(matrix: Matrix, stream: IO[bytes]) -> None:
    """The workbook's rows, removed ones last. Excel needs the byte order mark to see that it is UTF-8."""
    headings = list(columns(matrix))
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    writer.writerow([*map(_inert, headings), "Pack complete"])
    for row in chain(requirement_rows(matrix), removed_rows(matrix)):
        writer.writerow([*(_inert(row.get(heading)) for heading in headings), "yes" if matrix.complete else "NO"])


def is_own_csv(stream: IO[bytes]) -> bool:
    opening = ",".join(FRONT).encode("utf-8-sig")
    return stream.read(len(opening)) == opening


def as_json(matrix: Matrix) -> dict[str, Any]:
    groups = repeat_groups(matrix)
    plain: dict[str, Any] = to_jsonable_python(
        {
            "pack": matrix.pack,
            "complete": matrix.complete,
            "unread": matrix.unread,
            "requirements": (
                _requirement(clause, matrix.decisions.get(clause.id), groups.get(clause.id, []))
                for clause in matrix.requirements
            ),
            "own_rows": own_rows(matrix),
            "removed": orphans(matrix),
            "coverage": matrix.files,
            "contributions": matrix.contributions,
            "changes": matrix.changes,
            "synthesis": matrix.synthesis,
        }
    )
    return plain


def _inert(value: Value) -> Value:
    return FORMULA_START.sub(r"\1'", value) if value and isinstance(value, str) else value


def _requirement(clause: PackClause, decision: Decision | None, group: list[str]) -> dict[str, object]:
    return {name: getattr(clause, name) for name in VIEW_COLUMNS} | {
        "decision": decision and to_jsonable_python(decision) | {"outdated": decision.is_outdated(clause.text)},
        "repeats": others(clause.id, group, MOST_REPEATS),
    }
