"""A clause's amounts and dates, also where it is only their label."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from jobs.tenders.traits.amounts import amounts_in
from jobs.tenders.traits.dates import dates_in
from jobs.tenders.traits.lexicon import WORD
from jobs.tenders.traits.vocabulary import code_of
from schemas.papers import Clause, Form
from schemas.tenders import Amount, Date

MOST_WORDS_BEFORE = 3
MOST_WORDS_AFTER = 6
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
    is_value = [is_bare(c.text, (*amounts, *dates)) for c, (amounts, dates) in zip(clauses, own, strict=True)]
    for position, figures in enumerate(own):
        ahead = [] if any(figures) else _where_its_value_may_stand(clauses, position)
        if values := list(dropwhile(lambda at: not is_value[at], ahead)):
            # The time of day may have a column of its own.
            texts = (clauses[at].text for at in values if at == values[0] or not any(own[at]))
            yield figures_in(" ".join(texts), language)
        else:
            yield figures


def is_bare(text: str, figures: Sequence[Amount | Date]) -> bool:
    """Whether it has figures, no label of its own, and hardly more."""
    if not figures or len(text) > LONGEST_LABEL or ": " in text:
        return False
    before, _, after = without(text, figures).partition("…")
    return len(WORD.findall(before)) <= MOST_WORDS_BEFORE and len(WORD.findall(after)) <= MOST_WORDS_AFTER


def without(text: str, figures: Sequence[Amount | Date]) -> str:
    """The text with … for each figure. Each kind is in the text's order, so it is cut in one pass."""
    for kind in (Amount, Date):
        pieces, start = [], 0
        for figure in figures:
            if isinstance(figure, kind) and (at := text.find(figure.text, start)) >= 0:
                pieces.append(text[start:at])
                start = at + len(figure.text)
        text = "…".join([*pieces, text[start:]])
    return text


def _where_its_value_may_stand(clauses: Sequence[Clause], position: int) -> list[int]:
    """The next cells of its row, or else the next line."""
    label = clauses[position]
    ahead = range(position + 1, min(position + 1 + CELLS_AHEAD, len(clauses)))
    if label.cell and (row := [at for at in ahead if (cell := clauses[at].cell) and cell.row_id == label.cell.row_id]):
        return [at for at in row if at == position + 1 or clauses[at].cell != clauses[at - 1].cell]
    is_short = not label.cell and len(label.text) <= LONGEST_LABEL and label.text[-1:] not in ".!?"
    return [at for at in ahead[:1] if (is_short or label.text.endswith(":")) and clauses[at].form != Form.HEADING]
