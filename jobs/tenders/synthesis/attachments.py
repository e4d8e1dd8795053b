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
    rf"\b(?:(?P<before>[^\W\d_][\w-]*+) )?(?P<name>{PATTERNS['document']})\b(?: (?:nr\.? )?(?:\d+\w?|(?-i:[A-Z]))\b)?",
    re.IGNORECASE,
)
MODIFIER = re.compile(PATTERNS["modifier"], re.IGNORECASE)
LONGEST_NAME = 100


def list_attachments(clauses: Sequence[PackClause]) -> list[Note]:
    return [
        note(name, clause)
        for clause in clauses
        if clause.found_by and clause.phase == Phase.BID and not clause.is_heading
        if (name := _asked_for(clause))
    ]


def _asked_for(clause: PackClause) -> str | None:
    """A word such as "attach" is enough, while "submit" needs a document's name beside it."""
    own = REQUESTS.labels(clause.text)
    requests = own | REQUESTS.labels(clause.lead_in or "")
    if not requests or "not" in requests or clause.text.endswith(":"):
        return None
    names = "; ".join({name.lower(): name for name in _names(clause.text)}.values())
    if not (names or "attach" in requests):
        return None
    is_name_itself = not own and len(clause.text) <= LONGEST_NAME
    return names if names and not is_name_itself else shorten(clause.text, LONGEST_NAME, placeholder="…").rstrip(".,;")


def _names(text: str) -> Iterator[str]:
    for match in DOCUMENT.finditer(text):
        before = (match["before"] or "").lower()
        describes = before not in GRAMMATICAL and not REQUESTS.labels(before) and MODIFIER.fullmatch(match["name"])
        yield text[match.start() if describes else match.start("name") : match.end()]
