"""Which category a clause's words, lead-in and headings speak for most."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from jobs.tenders.traits.figures import Figures
from jobs.tenders.traits.lexicon import REMEMBERED_TEXTS, WORD, Lexicon
from jobs.tenders.traits.places import Weights, tally
from jobs.tenders.traits.vocabulary import GRAMMATICAL, WORDS
from schemas.papers import Clause
from schemas.tenders import FileType

NAMING, HINTING = WORDS.lexicon("naming"), WORDS.lexicon("hinting")
KNOWN = frozenset(WORDS.lists("naming"))
WEIGHTS = Weights(own=1, lead_in=0.6, heading=0.9, outer_heading=0.3)
NAME, HINT = 3, 1
# A penalty is always for something, and insurance against something, so their clauses name other categories too.
PRECEDENCE = {"insurance": 2, "penalty": 1.7}
USUAL = {
    FileType.SPECIFICATION: ("delivery", 1.5),
    FileType.PRICE_FORM: ("price", 2.5),
    FileType.CONTRACT_TERMS: ("contract", 0.9),
}
SHORTEST_STEM = 5
LONGEST_ENDING = 3


class Categories:
    def __init__(self, descriptions: Mapping[str, str], type: FileType) -> None:
        self._names = {name.lower(): name for name in descriptions}
        self._fallback = self._names.get("other") or list(descriptions)[-1]
        self._usual = USUAL.get(type)
        own = {name.lower(): about for name, about in descriptions.items() if name.lower() not in KNOWN | {"other"}}
        self._lexicons = [(NAMING, NAME), (HINTING, HINT)]
        if own:
            self._lexicons += [
                (Lexicon({name: _stems(name) for name in own}), NAME + HINT),
                (Lexicon({name: _stems(about) for name, about in own.items()}), NAME),
            ]
        self._scores = lru_cache(REMEMBERED_TEXTS)(self._scores_of)

    def of(self, clause: Clause, figures: Figures) -> str:
        scores = tally(clause, WEIGHTS, self._scores)
        if self._usual:
            scores[self._usual[0]] += self._usual[1]
        if figures.dates:
            scores["deadline"] += NAME
        best = max(self._names, key=lambda name: scores.get(name, 0) * PRECEDENCE.get(name, 1))
        return self._names[best] if best in scores else self._fallback

    def _scores_of(self, text: str) -> Counter[str]:
        scores: Counter[str] = Counter()
        for lexicon, score in self._lexicons:
            for name in lexicon.find(text):
                scores[name] += score
        return scores


def _stems(text: str) -> str:
    """Entries that find its words with other endings and, if they are long, inside compounds."""
    words = [word for word in WORD.findall(text.lower()) if word not in GRAMMATICAL]
    return " ".join(map(_stem, words))


def _stem(word: str) -> str:
    if len(word) < SHORTEST_STEM:
        return f"{word}*" if len(word) == SHORTEST_STEM - 1 else word
    return f"*{word[: max(len(word) - LONGEST_ENDING, SHORTEST_STEM)]}*"
