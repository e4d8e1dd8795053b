"""Chooses the passage that shows why a document was found, and marks the query's words in it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from operator import contains
from typing import NamedTuple

from answers.search.query import Term
from jobs.terms.lexemes import backwards, compound_parts
from jobs.terms.words import WORD, Language, key
from schemas.search import Hit
from store.search import Found, Passage

COMPOUND_SHARE = 0.3
GAP = re.compile(r" (?!\d)")  # a figure may hold spaces
FOLDED_OTHERWISE = re.compile(r"[^\x00-\x7fåäöÅÄÖ](?<=[\w\u00ad\u0300-\u036f])")  # of what a word can hold


class Match(NamedTuple):
    start: int
    end: int
    term: Term
    share: float


class Marker:
    """Finds terms in a text by the rules of the index, so that what is marked is what was found."""

    def __init__(self, weights: dict[Term, float]) -> None:
        self.weights = weights
        self._phrases = {term: term.phrase() for term in weights}
        self._parts = {term: () if term.is_phrase else compound_parts(term.words[0]) for term in weights}
        firsts = frozenset().union(*(phrase[0] for phrase in self._phrases.values()))
        self._firsts, self._starts = firsts, tuple(chain(*self._parts.values()))
        self._clues = None if any(term.is_phrase for term in weights) else _clues([*firsts, *self._starts])
        self._begun: dict[str, list[tuple[Term, float]]] = {}

    def matches(self, text: str, language: Language) -> list[Match]:
        stretches = _stretches(text, self._clues) if self._clues and language is Language.SWEDISH else [(0, len(text))]
        words = [word for stretch in stretches for word in WORD.finditer(text, *stretch)]
        keys = [key(language, word[0]) for word in words]
        self._begun |= {new: self._begun_by(new) for new in set(keys).difference(self._begun)}
        return [
            Match(words[place].start(), words[place + len(term.words) - 1].end(), term, share)
            for place, word_key in enumerate(keys)
            for term, share in self._begun[word_key]
            if len(term.words) == 1 or self._stands_at(term, place, keys)
        ]

    def _begun_by(self, word_key: str) -> list[tuple[Term, float]]:
        """The terms that a word is, begins or is a compound of, each with the share that it earns."""
        reverse = backwards(word_key) or ""
        if not (word_key in self._firsts or word_key.startswith(self._starts) or reverse.startswith(self._starts)):
            return []
        return [
            (term, 1 if exact else COMPOUND_SHARE)
            for term, parts in self._parts.items()
            if (exact := word_key in self._phrases[term][0]) or word_key.startswith(parts) or reverse.startswith(parts)
        ]

    def _stands_at(self, term: Term, place: int, keys: list[str]) -> bool:
        phrase = self._phrases[term]
        return sum(map(contains, phrase, keys[place : place + len(phrase)])) == len(phrase)


def excerpt(found: Found, score: float, marker: Marker) -> Hit:
    language = Language.of(found.language)
    matches = marker.matches(found.text, language)
    starts = [match.start for match in matches]
    passages = found.passages or [Passage(0, len(found.text), 0)]
    shown = {p: matches[bisect_left(starts, p.start) : bisect_left(starts, p.end)] for p in passages}
    best = max(shown, key=lambda passage: passage.similarity + _coverage(shown[passage], marker.weights))
    end = max([best.end, *(match.end for match in shown[best])])  # a phrase can run on into the next passage
    return Hit(
        document_id=found.document_id,
        score=score,
        text=found.text[best.start : end],
        start_offset=best.start,
        end_offset=end,
        matches=_merged(shown[best]),
        title=found.title,
        title_matches=_merged(marker.matches(found.title or "", language)),
        kind=found.kind,
        date=found.published_on,
        speaker=", ".join(found.speakers) or None,
        party=", ".join(found.parties) or None,
        url=found.url,
    )


def _clues(entries: list[str]) -> list[str] | None:
    """Letters of which a matching Swedish word, folded, holds at least one run. A figure has too many spellings."""
    runs = {k[1:] if k[0] == Language.SWEDISH else k[:0:-1] for k in entries if k[0] != Language.ENGLISH}
    clues: list[str] = []
    for run in sorted(runs, key=len):
        if not any(map(run.__contains__, clues)):
            clues.append(run)
    return clues if all(map(str.isalpha, runs)) else None


def _stretches(text: str, clues: list[str]) -> Iterator[tuple[int, int]]:
    """The stretches between gaps that may hold a match. Finding them is far quicker than reading every word."""
    lowered, end = text.replace("İ", "?").lower(), 0  # the one letter that grows longer
    places = [unusual.start() for unusual in FOLDED_OTHERWISE.finditer(text)]
    for clue in clues:
        place = -1
        while (place := lowered.find(clue, place + 1)) >= 0:
            places.append(place)
    for place in sorted(places):
        if place >= end:
            start = max(end, text.rfind(" ", end, place))
            while start > end and text[start + 1].isdecimal():
                start = max(end, text.rfind(" ", end, start))
            end = following.start() if (following := GAP.search(text, place)) else len(text)
            yield start, end


def _coverage(matches: list[Match], weights: dict[Term, float]) -> float:
    if not matches:
        return 0
    shares = {match.term: match.share for match in sorted(matches, key=lambda match: match.share)}
    return sum(weights[term] * share for term, share in shares.items()) / sum(weights.values())


def _merged(matches: list[Match]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end, *_ in matches:
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
