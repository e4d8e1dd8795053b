"""A pack in a few lines, for a person to read. The workbook has all of it."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from answers.matrix.rows import place
from ops.cli.pages import table
from schemas.tenders import Change, Conflict, FileCoverage, Matrix, Note, Strength

MOST_LINES = 8
WIDTH = 110


def matrix_page(matrix: Matrix, news: Sequence[Change]) -> str:
    synthesis = matrix.synthesis
    sections = {
        "Deadlines": list(map(_note, synthesis.deadlines)),
        "To attach": list(map(_note, synthesis.attachments)),
        "Penalties": list(map(_note, synthesis.penalties)),
        "Insurance": list(map(_note, synthesis.insurance)),
        "Files that disagree": list(map(_conflict, synthesis.conflicts)),
        "Since the last matrix": [f"{c.change} in {c.file}: {_short(c.after or c.before or '')}" for c in news],
        "Answers whose clause has changed": [
            f"{r.id}: {_short(r.text)}"
            for r in matrix.requirements
            if (decision := matrix.decisions.get(r.id)) and decision.is_outdated(r.text)
        ],
        "Unread": [f"{place(unread.file, unread.page)}: {unread.reason}" for unread in matrix.unread],
    }
    files = table(["file", "type", "pages", "clauses", "requirements"], list(map(_file, matrix.files)))
    listed = (_section(title, lines) for title, lines in sections.items() if lines)
    return "\n\n".join([files, *listed, _verdict(matrix)])


def _verdict(matrix: Matrix) -> str:
    strengths = Counter(requirement.strength for requirement in matrix.requirements)
    counts = ", ".join(f"{strengths[strength]:,} {strength}" for strength in Strength)
    state = "Everything was read." if matrix.complete else "NOT COMPLETE: read the unread parts yourself."
    return f"Requirements in {matrix.pack}: {len(matrix.requirements):,} ({counts}). {state}"


def _file(file: FileCoverage) -> list[object]:
    pages = sum(page.page is not None for page in file.pages)
    counts = sum(page.clauses for page in file.pages), sum(page.requirements for page in file.pages)
    return [file.file, file.type.replace("_", " "), pages or "", *counts]


def _section(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - MOST_LINES:,} more"] if len(lines) > MOST_LINES else []
    return "\n  ".join([title, *lines[:MOST_LINES], *more])


def _note(note: Note) -> str:
    words = note.text if note.value.rstrip("…") in note.text else f"{note.value}: {note.text}"
    return f"{_short(words)} ({place(note.file, note.page)})"


def _conflict(conflict: Conflict) -> str:
    places = "; ".join(f"{note.value} ({place(note.file, note.page)})" for note in conflict.places[:3])
    return f"{_short(conflict.subject)}: {places}"


def _short(text: str) -> str:
    return shorten(text, WIDTH, placeholder=" …")
