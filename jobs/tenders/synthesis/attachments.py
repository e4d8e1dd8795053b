"""The documents that go with the bid."""

import re
from collections.abc import Iterator, Sequence
from textwrap import shorten

from jobs.tenders.synthesis.statements import note
from jobs.tenders.synthesis.vocabulary import PATTERNS, WORDS
from jobs.tenders.traits.vocabulary import GRAMMATICAL
from schemas.tenders import Note, PackClause, Phase

REQUESTS = WORDS.lexicon("requests")
DOCUMENT = re.compile(
    rf"\b(?:(?P<before>[^\W\d_][\w-]{{1,40}}+) )?(?P<name>{PATTERNS['document']})\b"
    r"(?: (?:nr\.? )?(?:\d+\w?|(?-i:[A-Z]))\b(?:(?: [-–])? (?-i:[A-ZÅÄÖÆØ]\w+))?)?",
    re.IGNORECASE,
)
MODIFIER = re.compile(PATTERNS["modifier"], re.IGNORECASE)
LONGEST_NAME = 100
NEAR = 60


def list_attachments(clauses: Sequence[PackClause]) -> list[Note]:
    return [
        note(name, clause)
        for clause in clauses
        if clause.found_by and clause.phase == Phase.BID and not clause.is_heading
        if (name := _asked_for(clause))
    ]


def _asked_for(clause: PackClause) -> str | None:
    """A word such as "attach" is enough, while "submit" needs a document's name beside it."""
    own, inherited = REQUESTS.labels(clause.text), REQUESTS.labels(_introduction(clause))
    if not (own or inherited) or "not" in own | inherited or clause.text.endswith(":"):
        return None
    names = "; ".join({name.lower(): name for name in _names(clause.text, bool(inherited))}.values())
    is_name_itself = len(clause.text) <= LONGEST_NAME and (("attach" in inherited) or (inherited and names))
    if is_name_itself or (not names and "attach" in own):
        return shorten(clause.text, LONGEST_NAME, placeholder="…").rstrip(".,;")
    return names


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
            yield text[match.start() if describes else match.start("name") : match.end()]
