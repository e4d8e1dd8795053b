"""What type of file it is, by its name, its title and what its clauses speak of."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

from schemas.papers import Clause
from schemas.results import fingerprint
from schemas.tenders import FileType

SIGNS = tomllib.loads(files(__package__).joinpath("file_types.toml").read_text("utf-8"))
RECIPE = fingerprint("file types", 1, SIGNS)

TITLE_CLAUSES, LONGEST_TITLE = 5, 120
SAMPLED_CLAUSES = 300
NAME_WEIGHT, TITLE_WEIGHT, CONTENT_WEIGHT = 3.0, 2.0, 2.5
TELLING_SHARE = 0.15
LEAST_EVIDENCE = 1.0


def classify(name: str, clauses: Sequence[Clause]) -> FileType:
    """No one sign decides: a name may be a number, and a tender document may hold the contract."""
    stem = re.sub(r"[\W_]+(?<!&)", " ", unicodedata.normalize("NFC", PurePosixPath(name).stem).lower())
    titles = [clause.text.lower() for clause in clauses[:TITLE_CLAUSES] if len(clause.text) <= LONGEST_TITLE]
    sample = [clause.text.lower() for clause in clauses[:: len(clauses) // SAMPLED_CLAUSES + 1]]
    named, titled = _first_named([stem]), _first_named(titles)
    evidence = {
        type: NAME_WEIGHT * (type is named) + TITLE_WEIGHT * (type is titled) + CONTENT_WEIGHT * _shown(type, sample)
        for type in map(FileType, SIGNS)
    }
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] >= LEAST_EVIDENCE else FileType.OTHER


def _first_named(titles: Sequence[str]) -> FileType | None:
    """The first type in a title is the file's own, as in "Amendment to the request for proposals"."""
    for title in titles:
        places = {FileType(type): found.start() for type in SIGNS if (found := _sign(type, "title").search(title))}
        if places:
            return min(places, key=places.__getitem__)
    return None


def _shown(type: FileType, sample: Sequence[str]) -> float:
    """From 0 to 1: how much of the content is of that type."""
    hits = sum(bool(_sign(type, "content").search(text)) for text in sample)
    return min(hits / (TELLING_SHARE * len(sample) + 1), 1.0)


@cache
def _sign(type: str, place: str) -> re.Pattern[str]:
    return re.compile(SIGNS[type][place].replace("\n", ""))
