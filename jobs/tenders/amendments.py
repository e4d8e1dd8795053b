"""Matches an amended file's clauses to the earlier ones, so that each keeps its id and with it the team's answer."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence

from schemas.tenders import Wording

WORD = re.compile(r"\w+")
ID_LENGTH = 12
REACH = 8  # clauses on either side of where a changed one is expected
ALIKE = 0.6  # the share of words that a changed clause keeps

# From the surest sign to the weakest. Each gets the text before a clause, the clause, and the text after it.
SIGNS: tuple[Callable[[str, Wording, str], Hashable], ...] = (
    lambda before, clause, after: (before, clause, after),
    lambda before, clause, after: (before, clause.text, after),
    lambda before, clause, after: clause,
    lambda before, clause, after: (before, clause.text),
    lambda before, clause, after: (clause.text, after),
    lambda before, clause, after: clause.text,
)


def identify(
    document_id: str, clauses: Sequence[Wording], earlier: Mapping[str, Wording], taken: Collection[str] = ()
) -> list[str]:
    """An id for each clause. A new one is made from the file and the words, so it is the same in any store."""
    known, used, tried = recognise(clauses, earlier), {*earlier, *taken}, Counter[str]()

    def new_id(text: str) -> str:
        while True:
            tried[text] += 1
            if (id := _id(f"{document_id}\n{tried[text]}\n{text}")) not in used:
                used.add(id)
                return id

    return [known.get(position) or new_id(clause.text) for position, clause in enumerate(clauses)]


def recognise(clauses: Sequence[Wording], earlier: Mapping[str, Wording]) -> dict[int, str]:
    """The earlier id of each clause that had one, by position. `earlier` is in reading order."""
    old, new = _plain(list(earlier.values())), _plain(clauses)
    pairs: dict[int, int] = {}
    for sign in SIGNS:
        waiting = defaultdict[Hashable, deque[int]](deque)
        for position, mark in _marks(old, sign, skip=set(pairs.values())):
            waiting[mark].append(position)
        for position, mark in _marks(new, sign, skip=pairs):
            if waiting.get(mark):
                pairs[position] = waiting[mark].popleft()
    _pair_reworded(new, old, pairs)
    ids = list(earlier)
    return {position: ids[was] for position, was in pairs.items()}


def _plain(clauses: Sequence[Wording]) -> list[Wording]:
    return [Wording(context, " ".join(text.split())) for context, text in clauses]


def _marks(
    clauses: Sequence[Wording], sign: Callable[[str, Wording, str], Hashable], skip: Collection[int]
) -> Iterator[tuple[int, Hashable]]:
    texts = ["", *(clause.text for clause in clauses), ""]
    return ((n, sign(texts[n], clause, texts[n + 2])) for n, clause in enumerate(clauses) if n not in skip)


def _pair_reworded(new: Sequence[Wording], old: Sequence[Wording], pairs: dict[int, int]) -> None:
    """A changed clause stands near where it stood, and has most of its words left. The likest pairs are made first."""
    paired = set(pairs.values())
    words = {was: _words(clause) for was, clause in enumerate(old) if was not in paired}
    candidates, expected = [], 0
    for position, clause in enumerate(new):
        if position in pairs:
            expected = pairs[position] + 1
            continue
        own, near = _words(clause), range(expected - REACH, expected + REACH + 1)
        alike = [(share, was) for was in near if was in words and (share := _share(own, words[was])) >= ALIKE]
        candidates += [(-share, abs(was - expected), position, was) for share, was in alike]
        expected = max(alike)[1] + 1 if alike else expected
    for _, _, position, was in sorted(candidates):
        if position not in pairs and was not in paired:
            pairs[position] = was
            paired.add(was)


def _words(clause: Wording) -> set[str]:
    return set(WORD.findall(clause.text.casefold()))


def _share(some: set[str], others: set[str]) -> float:
    return 2 * len(some & others) / (len(some) + len(others) or 1)


def _id(seed: str) -> str:
    """It starts with a letter, or a spreadsheet would read some ids as numbers."""
    return "r" + hashlib.sha256(seed.encode()).hexdigest()[:ID_LENGTH]
