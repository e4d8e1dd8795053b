"""What a reader must be told about the tables that an answer rests on."""

import re
from collections.abc import Sequence

from answers.guards.figures.words import WORDS
from jobs.numbers.tokens import fold
from schemas.tables import Table

NOTES = WORDS["notes"]


def missing_notes(text: str, tables: Sequence[Table], language: str) -> list[str]:
    """The notes that the text lacks, in English for a language that has none."""
    said = re.sub(NOTES["denied"], "", fold(text))

    def note(name: str, *details: str) -> list[str]:
        words = NOTES[name].get(language[:2], NOTES[name]["en"])
        return [] if re.search(NOTES[name]["said"], said) else [" ".join([words, *details])]

    notes = []
    if incomplete := [table for table in tables if table.complete is False]:
        notes += note("incomplete", *dict.fromkeys(table.gaps for table in incomplete if table.gaps))
    if any(table.rows_left_out for table in tables):
        notes += note("left_out")
    return notes
