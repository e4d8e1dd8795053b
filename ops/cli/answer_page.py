"""An answer laid out for a person to read, and its tables as files."""

from io import BytesIO
from pathlib import Path

from answers.tables.chart import as_svg
from answers.tables.text import as_text
from ops.cli.output import say
from schemas.answers import Answer, Cited
from schemas.tables import Table

UNSUPPORTED = "[unsupported: {}]"
ABOUT_UNSUPPORTED = "A sentence marked as unsupported is not borne out by the source that it cites."


def answer_page(answer: Answer) -> str:
    notes = [*answer.notes, *[ABOUT_UNSUPPORTED] * bool(answer.unsupported)]
    blocks = [
        _marked(answer.answer, answer.unsupported),
        *(f"[T{number}] {as_text(table)}" for number, table in enumerate(answer.tables, 1)),
        "\n".join(f"Note: {note}" for note in notes),
        "\n".join(map(_source, answer.sources)),
    ]
    return "\n\n".join(filter(None, blocks))


def save_workbook(tables: list[Table], path: Path) -> bool:
    from answers.tables.workbook import write_workbook

    if not tables:
        return _not_saved(path, "the answer has no table")
    write_workbook(tables, stream := BytesIO())
    return _save(path, stream.getvalue())


def save_chart(tables: list[Table], path: Path) -> bool:
    chart = next(filter(None, map(as_svg, tables)), None)
    return _save(path, chart.encode()) if chart else _not_saved(path, "the answer has no table that can be drawn")


def _save(path: Path, content: bytes) -> bool:
    try:
        path.write_bytes(content)
    except OSError as error:
        return _not_saved(path, f"{error.strerror}. Is it open in another program?")
    say(f"Wrote {path}.")
    return True


def _not_saved(path: Path, reason: str) -> bool:
    say(f"kvarn: {path} was not written: {reason}")
    return False


def _marked(text: str, unsupported: list[tuple[int, int]]) -> str:
    """In words and not in colour, so that the mark outlasts a pipe or a paste."""
    for start, end in sorted(unsupported, reverse=True):
        text = text[:start] + UNSUPPORTED.format(text[start:end]) + text[end:]
    return text


def _source(source: Cited) -> str:
    who = source.speaker and source.speaker + (f" ({source.party})" if source.party else "")
    facts = filter(None, (source.title, who, source.date, source.document_id, source.url))
    return f"[{source.number}] " + " ".join(" · ".join(facts).split())
