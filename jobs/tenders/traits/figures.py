"""A clause's amounts and dates, also where it is only their label."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from jobs.tenders.traits.amounts import amounts_in
from jobs.tenders.traits.dates import dates_in
from jobs.tenders.traits.lexicon import WORD
from jobs.tenders.traits.vocabulary import code_of
from schemas.papers import Clause, Form
from schemas.tenders import Amount, Date

MOST_WORDS_BESIDE_A_VALUE = 4
LONGEST_LABEL = 80
CELLS_AHEAD = 3


class Figures(NamedTuple):
    amounts: tuple[Amount, ...]
    dates: tuple[Date, ...]


def figures_in(text: str, language: str) -> Figures:
    code = code_of(language)
    return Figures(amounts_in(text, code), dates_in(text, code))


def figures_of(clauses: Sequence[Clause], language: str) -> Iterator[Figures]:
    own = [figures_in(clause.text, language) for clause in clauses]
    for position, (clause, figures) in enumerate(zip(clauses, own, strict=True)):
        ahead = [] if any(figures) else _where_its_value_may_stand(clause, clauses, position)
        values = [at for at in ahead if is_bare(clauses[at].text, (*own[at].amounts, *own[at].dates))]
        if values and clause.cell:  # the time of day may have a column of its own
            yield figures_in(" ".join(clauses[at].text for at in ahead if at >= values[0]), language)
        else:
            yield own[values[0]] if values else figures


def is_bare(text: str, figures: Sequence[Amount | Date]) -> bool:
    """Whether it has figures and says hardly more."""
    if not figures or len(text) > LONGEST_LABEL:
        return False
    return len(WORD.findall(without(text, figures))) <= MOST_WORDS_BESIDE_A_VALUE


def without(text: str, figures: Sequence[Amount | Date]) -> str:
    """Each kind of figure is in the text's order, so each is cut in one pass."""
    for kind in (Amount, Date):
        pieces, start = [], 0
        for figure in figures:
            if isinstance(figure, kind) and (at := text.find(figure.text, start)) >= 0:
                pieces.append(text[start:at])
                start = at + len(figure.text)
        text = " ".join([*pieces, text[start:]])
    return text


def _where_its_value_may_stand(clause: Clause, clauses: Sequence[Clause], position: int) -> list[int]:
    ahead = range(position + 1, min(position + 1 + CELLS_AHEAD, len(clauses)))
    if row := clause.cell and clause.cell[:2]:
        return list(takewhile(lambda at: (clauses[at].cell or ())[:2] == row, ahead))
    is_label = clause.text.endswith(":") or (len(clause.text) <= LONGEST_LABEL and clause.text[-1:] not in ".!?")
    return [at for at in ahead[:1] if is_label and clauses[at].form != Form.HEADING and ": " not in clauses[at].text]
