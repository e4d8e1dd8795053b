"""The documents that go with the bid."""

import re
from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten

from more_itertools import unique_everseen

from jobs.tenders.file_types import REVISING
from jobs.tenders.synthesis.statements import note
from jobs.tenders.synthesis.vocabulary import PATTERNS, WORDS, stems
from jobs.tenders.traits.lexicon import WORD
from jobs.tenders.traits.vocabulary import GRAMMATICAL
from schemas.tenders import FileType, Note, PackClause, Phase

REQUESTS = WORDS.lexicon("requests")
DOCUMENT = re.compile(
    rf"\b(?:(?P<before>[^\W\d_][\w-]{{1,40}}+) )?(?P<name>{PATTERNS['document']})\b"
    r"(?: (?:nr\.? )?(?:\d+\w?|(?-i:[A-Z])(?:-\d+)?)\b(?:(?: [-–])? (?-i:[A-ZÅÄÖÆØ]\w+))?)?",
    re.IGNORECASE,
)
MODIFIER = re.compile(PATTERNS["modifier"], re.IGNORECASE)
VAGUE = re.compile(PATTERNS["vague"], re.IGNORECASE)
SPECIFYING = re.compile(rf"(?:\(\w+\))? {PATTERNS['specifying']} (?:[^,.;]|\.(?=\w))+")
ANNEX = re.compile(rf"{PATTERNS['annex']} \w+", re.IGNORECASE)
LONGEST_NAME = 100
NEAR = 60


def list_attachments(clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> list[Note]:
    """An annex is listed once. A vague name only refers to a document, if another clause names that in full."""
    notes = sorted(_requests(clauses, types), key=lambda each: types.get(each.file) in REVISING)
    first_words = (WORD.match(each.value) for each in notes if " " in each.value)
    in_full = {stem for word in first_words if word for stem in stems(word[0])}
    telling = (each for each in notes if not (VAGUE.fullmatch(each.value) and stems(each.value) <= in_full))
    return list(unique_everseen(telling, lambda each: each.value.lower() if ANNEX.match(each.value) else each.id))


def _requests(clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> list[Note]:
    return [
        note(name, clause)
        for clause in clauses
        if clause.found_by and clause.phase == Phase.BID and not clause.is_heading
        if (name := _asked_for(clause, types.get(clause.file) is FileType.QUESTIONS_AND_ANSWERS))
    ]


def _asked_for(clause: PackClause, is_answer: bool) -> str | None:
    """A word such as "attach" is enough, except in an answer, while "submit" needs a document's name beside it."""
    own, inherited = REQUESTS.labels(clause.text), REQUESTS.labels(_introduction(clause))
    if not (own or inherited) or "not" in own | inherited or clause.text.endswith(":"):
        return None
    names = "; ".join(unique_everseen(_names(clause.text, bool(inherited)), _singular))
    is_name_itself = len(clause.text) <= LONGEST_NAME and (("attach" in inherited) or (inherited and names))
    if is_name_itself or (not names and "attach" in own and not is_answer):
        return _shortened(clause.text)
    return names


def _shortened(name: str) -> str:
    return shorten(name, LONGEST_NAME, placeholder="…").rstrip(".,;")


def _singular(name: str) -> tuple[frozenset[str], str]:
    """Annex A and annex B have the same stems."""
    return stems(name), name.partition(" ")[2].lower()


def _introduction(clause: PackClause) -> str:
    """A cell's lead-in may be just another cell of its row."""
    lead_in = clause.lead_in or ""
    return lead_in if not clause.cell or lead_in.endswith(":") else clause.cell.heading or ""


def _names(text: str, all_asked_for: bool) -> Iterator[str]:
    last_end = None
    for match in DOCUMENT.finditer(text):
        before = (match["before"] or "").lower()
        describes = before not in GRAMMATICAL and not REQUESTS.labels(before) and MODIFIER.fullmatch(match["name"])
        goes_on = last_end is not None and match.start() - last_end <= NEAR
        if all_asked_for or goes_on or REQUESTS.labels(text[max(match.start() - NEAR, 0) : match.end() + NEAR]):
            last_end = match.end()
            rest = VAGUE.fullmatch(match["name"]) and SPECIFYING.match(text, last_end, last_end + 2 * LONGEST_NAME)
            yield _shortened(text[match.start() if describes else match.start("name") : (rest or match).end()])
