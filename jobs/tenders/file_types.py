"""What type of file it is, by its name, its title and what its clauses speak of."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain, product
from pathlib import PurePosixPath

from schemas.papers import Clause, Form
from schemas.results import fingerprint
from schemas.tenders import FileType
from schemas.word_files import read_toml

SIGNS = read_toml(__file__, "file_types.toml")
RECIPE = fingerprint("file types", 1, list(SIGNS.items()))

REVISING = (FileType.QUESTIONS_AND_ANSWERS, FileType.AMENDMENT)

TITLE_CLAUSES, HINTING_TITLES, LONGEST_TITLE = 5, 2, 120
SAMPLED_CLAUSES, SAMPLED_CHARACTERS = 300, 500
NAME_WEIGHT, TITLE_WEIGHT, CONTENT_WEIGHT = 3.0, 1.5, 2.5
TELLING_SHARE = 0.15
LEAST_EVIDENCE = 1.0


def classify(name: str, clauses: Sequence[Clause]) -> FileType:
    """No one sign decides: a name may be a number, and a tender document may hold the contract."""
    stem = re.sub(r"[\s_.-]+", " ", unicodedata.normalize("NFC", PurePosixPath(name).stem).lower())
    titles = [clause.text.lower() for clause in filter(_may_be_a_title, clauses[:TITLE_CLAUSES])]
    sample = [clause.text[:SAMPLED_CHARACTERS].lower() for clause in clauses[:: len(clauses) // SAMPLED_CLAUSES + 1]]
    named, titled = _named_in([stem]), _named_in(titles)
    evidence = {
        type: NAME_WEIGHT * (type == named) + TITLE_WEIGHT * (type == titled) + CONTENT_WEIGHT * _shown(type, sample)
        for type in SIGNS
    }
    best = max(evidence, key=evidence.__getitem__)
    return FileType(best) if evidence[best] >= LEAST_EVIDENCE else FileType.OTHER


def _may_be_a_title(clause: Clause) -> bool:
    return len(clause.text) <= LONGEST_TITLE and clause.form is not Form.ITEM


def _named_in(titles: Sequence[str]) -> str | None:
    """Further down a cover, and in a sentence, "agreement" only tells what the file belongs to."""
    hinting = [title for title in titles[:HINTING_TITLES] if not title.endswith(".")]
    candidates = chain(product(["title"], titles, SIGNS), product(["hint"], hinting, SIGNS))
    return next((type for sign, title, type in candidates if _pattern(type, sign).search(title)), None)


def _shown(type: str, sample: Sequence[str]) -> float:
    """From 0 to 1: how much of the content is of that type."""
    hits = sum(bool(_pattern(type, "content").search(text)) for text in sample)
    return min(hits / (TELLING_SHARE * len(sample) + 1), 1.0)


@cache
def _pattern(type: str, sign: str) -> re.Pattern[str]:
    return re.compile(SIGNS[type].get(sign, "(?!)").replace("\n", ""))
