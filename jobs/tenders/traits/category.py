"""Chooses a clause's category by the words in it, in its lead-in and in its headings."""

from collections.abc import Mapping

from jobs.tenders.traits.figures import Figures
from jobs.tenders.traits.lexicon import WORD, Lexicon
from jobs.tenders.traits.tally import NAME, Tally, Weights
from jobs.tenders.traits.vocabulary import GRAMMATICAL, WORDS
from schemas.papers import Clause
from schemas.tenders import FileType, Phase

NAMING, HINTING = WORDS.lexicon("naming"), WORDS.lexicon("hinting")
KNOWN = frozenset(WORDS.lists("naming"))
WEIGHTS = Weights(own=1, lead_in=0.7, heading=0.9, outer_heading=0.3)
# A penalty is always for something, and insurance against something, so their clauses name other categories too.
PRECEDENCE = {"insurance": 2, "penalty": 1.7}
USERS_PRECEDENCE = 1.2
OF_THE_BID = ("submission", "evidence")
USUAL = {
    FileType.SPECIFICATION: ("delivery", 1.5),
    FileType.PRICE_FORM: ("price", 2.5),
    FileType.CONTRACT_TERMS: ("contract", 0.9),
}
SHORTEST_STEM = 5
LONGEST_ENDING = 3


class Categories:
    """A name that the word files do not know is sought by its own words and those of its description."""

    def __init__(self, descriptions: Mapping[str, str], type: FileType) -> None:
        self._names = {name.lower(): name for name in descriptions}
        self._fallback = self._names.get("other") or list(descriptions)[-1]
        self._usual = USUAL.get(type)
        own = {
            name.lower(): _stems(f"{name} {description}")
            for name, description in descriptions.items()
            if name.lower() not in KNOWN | {"other"}
        }
        self._tally = Tally([NAMING, Lexicon(own)] if own else [NAMING], [HINTING], WEIGHTS)
        self._precedence = PRECEDENCE | dict.fromkeys(own, USERS_PRECEDENCE)

    def of(self, clause: Clause, figures: Figures, phase: Phase) -> str:
        scores = self._tally.of(clause)
        if self._usual:
            scores[self._usual[0]] += self._usual[1]
        if figures.dates:
            scores["deadline"] += 2 * NAME
        named = [name for name in self._names if name in scores and (phase == Phase.BID or name not in OF_THE_BID)]
        best = max(named, key=lambda name: scores[name] * self._precedence.get(name, 1), default=None)
        return self._names[best] if best else self._fallback


def _stems(text: str) -> str:
    """Entries that find its words with other endings and, if they are long, inside compounds."""
    words = [word for word in WORD.findall(text.lower()) if word not in GRAMMATICAL]
    return " ".join(map(_stem, words))


def _stem(word: str) -> str:
    if len(word) < SHORTEST_STEM:
        return f"{word}*" if len(word) == SHORTEST_STEM - 1 else word
    return f"*{word[: max(len(word) - LONGEST_ENDING, SHORTEST_STEM)]}*"
