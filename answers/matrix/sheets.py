"""The sheets that are there to be read: the overview, the coverage, the synthesis and the changes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from typing import NamedTuple

from more_itertools import prepend

from answers.matrix.book import Alarm, Headings
from answers.matrix.rows import DISMISSED, ID, Value, orphans, own_rows, place
from schemas.tenders import Matrix, Note, Strength

Lines = Iterator[Sequence[Value]]

NOTE_COLUMNS = {"File": 30, "Page": 7, "Clause": 80, ID: 14}
GUIDE = (
    ("To answer", "Fill in the tinted columns of the first sheet. Sort, filter and add columns as you like."),
    ("To set a row aside", "Give it the status dismissed. A row that is merely deleted comes back."),
    ("To add a requirement", "Write it in a new row, and leave its ID empty."),
    ("To clear a flag", "Check the answer against the new wording. Then change the answer, or empty the Flag cell."),
)


class Sheet(NamedTuple):
    name: str
    widths: Sequence[int]
    rows: Iterable[Sequence[Value]]


def reports(matrix: Matrix) -> Iterator[Sheet]:
    synthesis = matrix.synthesis
    yield Sheet("Overview", (40, 100), _overview(matrix))
    yield Sheet("Coverage", (50, 12, 40, 10, 15, 17, 11, 10), _coverage(matrix))
    yield table("Deadlines", {"When": 22, **NOTE_COLUMNS}, map(_note, synthesis.deadlines))
    yield table("Attachments", {"Document": 40, **NOTE_COLUMNS}, map(_note, synthesis.attachments))
    yield table(
        "Penalties and insurance",
        {"Kind": 11, "Amount": 24, **NOTE_COLUMNS},
        [("penalty", *_note(note)) for note in synthesis.penalties]
        + [("insurance", *_note(note)) for note in synthesis.insurance],
    )
    yield table(
        "Conflicts",
        {"Subject": 30, "Figure": 22, **NOTE_COLUMNS},
        ((conflict.subject, *_note(note)) for conflict in synthesis.conflicts for note in conflict.places),
    )
    yield table(
        "Buyer's answers",
        {"Number": 10, "Question": 60, "Buyer's answer": 60, "About": 30, "File": 30, "Page": 7},
        ((it.number, it.question, it.answer, ", ".join(it.about), it.file, it.page) for it in synthesis.answers),
    )
    yield table(
        "Changes",
        {"When (UTC)": 17, "Change": 10, "Before": 60, "After": 60, "File": 30, ID: 14},
        (
            (f"{it.changed_at.astimezone(UTC):%Y-%m-%d %H:%M}", it.change, it.before, it.after, it.file, it.id)
            for it in reversed(matrix.changes)
        ),
    )


def table(name: str, columns: dict[str, int], rows: Iterable[Sequence[Value]]) -> Sheet:
    return Sheet(name, list(columns.values()), prepend(Headings(columns), rows))


def _note(note: Note) -> tuple[Value, ...]:
    return note.value, note.file, note.page, note.text, note.id


def _overview(matrix: Matrix) -> Lines:
    if matrix.complete:
        yield Headings((matrix.pack, "The pack is complete: every file was read."))
    else:
        yield Alarm((matrix.pack, "The pack is INCOMPLETE. What is listed here was not read, and may bind you."))
        yield from ((place(unread.file, unread.page), unread.reason) for unread in matrix.unread)
    yield ()
    yield Headings(("When this workbook was written", "Count"))
    yield from _counts(matrix).items()
    yield ()
    yield Headings(("Working in it", "How"))
    yield from GUIDE


def _counts(matrix: Matrix) -> dict[str, int]:
    strengths = Counter(clause.strength for clause in matrix.requirements)
    decided = [(matrix.decisions[it.id], it.text) for it in matrix.requirements if it.id in matrix.decisions]
    return {
        "Files read": len(matrix.files),
        "Requirements": len(matrix.requirements),
        **{f"  {strength}": strengths[strength] for strength in Strength},
        "  answered": sum(bool(decision.answer) for decision, _ in decided),
        "  dismissed": sum(decision.status == DISMISSED for decision, _ in decided),
        "  changed since they were answered": sum(decision.is_outdated(text) for decision, text in decided),
        "Rows added by the team": len(own_rows(matrix)),
        "Answers to removed requirements": len(orphans(matrix)),
        "Conflicting figures": len(matrix.synthesis.conflicts),
    }


def _coverage(matrix: Matrix) -> Lines:
    if matrix.complete:
        yield Headings(("Nothing is unread",))
    else:
        yield Alarm(("Unread", "Page", "Cause"))
        yield from ((unread.file, unread.page, unread.reason) for unread in matrix.unread)
    yield ()
    yield Headings(("Reader", "Found", "Found by no other"))
    yield from ((reader.reader, reader.found, reader.alone) for reader in matrix.contributions)
    yield ()
    yield Headings(("File", "Page", "Type", "Clauses", "Requirements", "Built-in readers", "Replicas", "OCR"))
    for file in matrix.files:
        kind = file.type.replace("_", " ")
        for page in file.pages:
            counts = page.clauses, page.requirements, page.builtin_readers, page.replicas
            yield file.file, page.page, kind, *counts, "yes" if page.scanned else None
