"""An answer from a calculation."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

from answers.builtin.matching import Request, requests, take
from answers.builtin.rows import Rows, written
from answers.builtin.wording import Wording, whole
from answers.calculations import calculations, run
from answers.resources import Resources
from answers.tables.text import shown
from jobs.privacy import Veil
from schemas.access import Grant
from schemas.answers import Answer, Outcome
from schemas.errors import KvarnError, UnavailableError
from schemas.kinds import Kind
from schemas.tables import Table
from store.packs import pack_names

MOST_RUNS = 3
MOST_WORDS_OF_ROWS = 4


class Calculated(NamedTuple):
    """`margin` is by how much the words that call for the calculation outweigh those that it does not explain."""

    answer: Answer
    margin: int


def from_calculation(
    resources: Resources, grant: Grant, asked: str, wording: Wording, today: date
) -> Calculated | None:
    """Calculations that fit equally well are told apart by whose rows the question names."""
    counts = asks_for_figures(asked, wording)
    if not counts and any(whole(frame).search(asked) for frame in wording.lists["frames"]):
        return None
    tried: list[Calculated] = []
    known = calculations(resources.settings, grant).values()
    for request in requests(asked, wording, known, _packs(resources, grant), today)[:MOST_RUNS]:
        is_of_documents = request.calculation.kinds and request.weight < 3  # "speeches on energy" asks for no count
        if (is_of_documents and not counts) or len(_left(request.rest, wording)) > request.weight + MOST_WORDS_OF_ROWS:
            continue
        answer, left = _answered(resources, grant, request, wording, asked)
        if counts or not left:
            tried.append(Calculated(answer, request.weight - left))
        if not left:
            break
    return max((found for found in tried if found.margin >= 0), key=lambda found: found.margin, default=None)


def from_table(table: Table, asked: str, wording: Wording) -> Answer:
    """One that a model asked for, with arguments that it chose."""
    rows, _ = _rows_asked_for(table, asked, wording)
    return _answer([written(table, rows, wording), wording.say("found_table")], [table])


def asks_for_figures(asked: str, wording: Wording) -> bool:
    return any(whole(wording.lists[cue]).search(asked) for cue in ("how_many", "most", "least"))


def _packs(resources: Resources, grant: Grant) -> list[str]:
    """An operator's own database can answer while Kvarn's is away."""
    with suppress(UnavailableError), resources.pool.connection() as connection:
        return pack_names(connection) if grant.sees(Kind.TENDER) else []
    return []


def _answered(resources: Resources, grant: Grant, request: Request, wording: Wording, asked: str) -> tuple[Answer, int]:
    """With the number of the question's words that it leaves unexplained."""
    calculation, left = request.calculation, len(_left(request.rest, wording))
    if request.missing:
        needed = ", ".join(_needed(request, name, wording) for name in request.missing)
        return _answer([wording.say("missing", title=calculation.title, parameters=needed)], []), left
    try:
        table = run(resources.settings, grant, calculation.name, request.arguments)
    except KvarnError as error:
        failed = _answer([wording.say("failed", title=calculation.title)], [])
        return failed.model_copy(update={"notes": [str(error)] if grant.sees_everything else []}), left
    rows, rest = _rows_asked_for(table, request.rest, wording, asked)
    words = _left(rest, wording)
    ignored = [part.strip() for part in (*request.not_applied, " ".join(words)) if part]
    warnings = [wording.say("not_applied", words="; ".join(ignored))] if ignored else []
    literal = [wording.say("literally")] if "about" in request.arguments else []
    return _answer([*warnings, written(table, rows, wording), *literal], [table]), len(words)


def _needed(request: Request, name: str, wording: Wording) -> str:
    if not (parameter := request.calculation.parameters.get(name)):
        return wording.say("a_period")
    return f"{name} ({', '.join(map(str, parameter.choices))})" if parameter.choices else name


def _rows_asked_for(table: Table, rest: str, wording: Wording, asked: str = "") -> tuple[Rows, str]:
    """And the question without the words that say which. The highest row of a cut table may not be in it."""
    labels = {cell for row in table.rows for cell in row if isinstance(cell, str)}
    named, filler, rest = set(), wording.words("filler"), _with_whole_names(rest, table)
    for label in sorted(labels, key=lambda label: (-len(label), label)):
        if (len(label) == 1 or label.lower() not in filler) and (without := take(rest, shown(label))) is not None:
            named.add(label)
            rest = without
    for order in () if table.rows_left_out else ("most", "least"):
        if (pattern := whole(wording.lists[order])).search(rest):
            return Rows(named, order, asked), pattern.sub(" ", rest)
    return Rows(named, None, asked), rest


def _with_whole_names(text: str, table: Table) -> str:
    """The veil knows a private name by a part or an inflection, and gives it back as the table has it."""
    if not any(column.private for column in table.columns):
        return text
    (veil := Veil(())).hide_table(table)
    return veil.reveal(veil.hide(text))


def _left(rest: str, wording: Wording) -> list[str]:
    return wording.telling(whole(wording.lists["how_many"]).sub(" ", rest), "counting")


def _answer(paragraphs: list[str], tables: list[Table]) -> Answer:
    return Answer(answer="\n\n".join(paragraphs), tables=tables, outcome=Outcome.SERVER_BUILT)
