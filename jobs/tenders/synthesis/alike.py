"""Clauses in equal or nearly equal words, found in time that grows only with their number."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

from jobs.tenders.synthesis.references import REFERENCE
from jobs.tenders.synthesis.statements import figures_of, value_of
from jobs.tenders.synthesis.vocabulary import WORDS, stems
from jobs.tenders.traits.figures import without
from schemas.tenders import PackClause

DECISIVE = WORDS.lexicon("decisive")
LEAST_SHARED = 0.8
FEWEST_WORDS = 3
MOST_TRIED = 8


class Wording(NamedTuple):
    """Two clauses are alike if `exact` is equal and they share most of their `words`."""

    exact: Hashable
    words: frozenset[str]


def find_repeats(clauses: Sequence[PackClause]) -> list[list[str]]:
    requirements = [clause for clause in clauses if clause.found_by]
    if len({clause.file for clause in requirements}) < 2:
        return []
    wordings = [wording_of(clause, with_figures=True) for clause in requirements]
    groups = ([requirements[index] for index in group] for group in group_alike(wordings))
    return [[clause.id for clause in group] for group in groups if group[0].file != group[-1].file]


def wording_of(clause: PackClause, *, with_figures: bool) -> Wording:
    """References to other clauses do not count. A very short clause must be equal, and its lead-in alike."""
    figures = figures_of(clause)
    text = without(clause.text, figures) if figures else clause.text
    words = stems(text)
    if numbers := frozenset(filterfalse(str.isalpha, words)):
        words = stems(REFERENCE.sub(" ", text))
    values = frozenset(value if (value := value_of(f)).size else f.text for f in figures) if with_figures else None
    exact = DECISIVE.labels(text), numbers & words, values
    return Wording(exact, words) if len(words) >= FEWEST_WORDS else Wording((exact, words), stems(clause.lead_in or ""))


def group_alike(wordings: Sequence[Wording]) -> Iterable[list[int]]:
    """Indices, in order. Each joins the first wording that it is like, so no chain of small steps links unlike ones.

    Two wordings that share enough words have one of their rarest in common, so only those are indexed.
    """
    distinct = dict.fromkeys(wording for wording in wordings if len(wording.words) >= FEWEST_WORDS)
    counts = Counter(chain.from_iterable(wording.words for wording in distinct))
    rank = {word: place for place, word in enumerate(sorted(counts, key=lambda word: (counts[word], word)))}
    firsts: dict[tuple[Hashable, str], list[Wording]] = defaultdict(list)
    first_of = {}
    for wording in distinct:
        rarest = sorted(wording.words, key=rank.__getitem__)[: int(len(wording.words) * (1 - LEAST_SHARED)) + 1]
        lists = [firsts[wording.exact, word] for word in rarest if counts[word] > 1]
        first_of[wording] = next((first for first in chain(*lists) if _share_enough(wording, first)), wording)
        for tried in lists:
            if first_of[wording] is wording and len(tried) < MOST_TRIED:
                tried.append(wording)
    groups = defaultdict(list)
    for index, wording in enumerate(wordings):
        if wording in first_of:
            groups[first_of[wording]].append(index)
    return groups.values()


def _share_enough(one: Wording, other: Wording) -> bool:
    shared = len(one.words & other.words)
    return shared > LEAST_SHARED * (len(one.words) + len(other.words) - shared)
