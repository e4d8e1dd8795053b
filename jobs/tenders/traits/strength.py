"""Mandatory, scored or optional. The buyer's code counts first, then a word that names the kind, and then the verb."""

from collections.abc import Iterator, Sequence

from jobs.tenders.traits.lexicon import WORD, Lexicon
from jobs.tenders.traits.vocabulary import WORDS
from schemas.papers import Cell, Clause
from schemas.tenders import FileType, Strength

KINDS, VERBS, HEADINGS = WORDS.lexicon("kinds"), WORDS.lexicon("verbs"), WORDS.lexicon("headings")
CODE_COLUMN = WORDS.lexicon("columns")
CODES = {code: Strength(strength) for strength, codes in WORDS.lists("codes").items() for code in codes.split()}
# S is "skal" and O "obligatorisk", except in a file where M has that meaning.
BESIDE_M = {"s": Strength.SCORED, "o": Strength.OPTIONAL}
TICKS = frozenset(WORDS.lists("words")["ticks"].split())
LONGEST_CODE = 30
LONGEST_ABBREVIATION = 2


def strengths_of(clauses: Sequence[Clause], type: FileType) -> Iterator[Strength]:
    coded = _coded_rows(clauses)
    for clause in clauses:
        yield (clause.cell and coded.get(clause.cell.row_id)) or _by_words(clause, type)


def _by_words(clause: Clause, type: FileType) -> Strength:
    sentence = [clause.text, clause.lead_in, clause.cell and clause.cell.heading]
    headings = clause.section[::-1]
    above = _nearest(KINDS, [heading for heading in headings if len(KINDS.labels(heading)) == 1])
    verb = _nearest(VERBS, sentence)
    if type == FileType.CONTRACT_TERMS:  # there "should" earns no points, and is as often a duty as advice
        return above or (verb if verb == Strength.OPTIONAL else Strength.MANDATORY)
    return _nearest(KINDS, sentence) or above or verb or _nearest(HEADINGS, headings[:1]) or Strength.MANDATORY


def _nearest(lexicon: Lexicon, texts: Sequence[str | None]) -> Strength | None:
    """The strongest that is named by the first text to name any."""
    for text in texts:
        if text and (labels := lexicon.labels(text)):
            return next(strength for strength in Strength if strength in labels)
    return None


def _coded_rows(clauses: Sequence[Clause]) -> dict[tuple[int, int], Strength]:
    codes: dict[tuple[int, int], str] = {}
    for clause in clauses:
        if clause.cell and len(clause.text) <= LONGEST_CODE and (code := _code(clause.text, clause.cell)):
            codes.setdefault(clause.cell.row_id, code)
    meanings = CODES | BESIDE_M if "m" in codes.values() else CODES
    return {row: meanings[code] for row, code in codes.items()}


def _code(text: str, cell: Cell) -> str | None:
    """A letter is a code only in a column for codes, since answers and lots have letters too."""
    is_tick = text.lower() in TICKS
    code = "".join(WORD.findall((cell.heading or "" if is_tick else text).lower()))
    if code not in CODES:
        return None
    if is_tick or len(code) > LONGEST_ABBREVIATION or not code.isascii():
        return code
    return code if _holds_codes(cell) else None


def _holds_codes(cell: Cell) -> bool:
    if cell.heading is None:
        return cell.column > 1
    return bool(CODE_COLUMN.labels(cell.heading)) or set(WORD.findall(cell.heading.lower())) <= CODES.keys()
