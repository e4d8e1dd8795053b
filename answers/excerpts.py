"""Chooses the passage that shows why a document was found, and marks the query's words in it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from operator import contains
from typing import NamedTuple

from answers.query import Term
from jobs.terms.lexemes import backwards, compound_parts
from jobs.terms.words import WORD, Language, key
from schemas.search import Hit
from store.search import Found, Passage

COMPOUND_SHARE = 0.3
FOLDED_OTHERWISE = re.compile(r"[^\x00-\x7fåäöÅÄÖ\xa0–”]")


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
        self._parts = {term: compound_parts(term.words[0]) for term in weights if not term.is_phrase}
        self._firsts = frozenset().union(*(phrase[0] for phrase in self._phrases.values()))
        self._starts = tuple(chain(*self._parts.values()))
        self._clues = _clues(self._firsts, self._starts) if len(self._parts) == len(weights) else None

    def matches(self, text: str, language: Language) -> list[Match]:
        stretches = _stretches(text, self._clues) if self._clues and language is Language.SWEDISH else [(0, len(text))]
        words = [word for stretch in stretches for word in WORD.finditer(text, *stretch)]
        keys = [key(language, word[0]) for word in words]
        wanted = {k for k in set(keys) if k in self._firsts or _is_compound(k, self._starts)}
        places = (place for place, word_key in enumerate(keys) if word_key in wanted)
        return [match for place in places for match in self._beginning_at(place, words, keys)]

    def _beginning_at(self, place: int, words: list[re.Match[str]], keys: list[str]) -> Iterator[Match]:
        for term, phrase in self._phrases.items():
            end = place + len(phrase)
            if keys[place] in phrase[0] and end <= len(keys) and all(map(contains, phrase, keys[place:end])):
                yield Match(words[place].start(), words[end - 1].end(), term, 1)
            elif term in self._parts and _is_compound(keys[place], self._parts[term]):
                yield Match(*words[place].span(), term, COMPOUND_SHARE)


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


def _is_compound(word_key: str, starts: tuple[str, ...]) -> bool:
    return word_key.startswith(starts) or (backwards(word_key) or "").startswith(starts)


def _clues(keys: frozenset[str], starts: tuple[str, ...]) -> list[str] | None:
    """Letters of which a matching Swedish word, folded, holds at least one run. A figure has too many spellings."""
    runs = {k[1:] if k[0] == Language.SWEDISH else k[:0:-1] for k in (*keys, *starts) if k[0] != Language.ENGLISH}
    clues: list[str] = []
    for run in sorted(runs, key=len):
        if not any(map(run.__contains__, clues)):
            clues.append(run)
    return clues if all(map(str.isalpha, runs)) else None


def _stretches(text: str, clues: list[str]) -> Iterator[tuple[int, int]]:
    """The stretches between spaces that may hold a match. Finding them is far quicker than reading every word."""
    lowered, end = text.replace("İ", "?").lower(), 0  # the one letter that grows longer
    places = [unusual.start() for unusual in FOLDED_OTHERWISE.finditer(text)]
    for clue in clues:
        place = -1
        while (place := lowered.find(clue, place + 1)) >= 0:
            places.append(place)
    for place in sorted(places):
        if place >= end:
            start = max(end, text.rfind(" ", end, place))
            while start > end and text[start + 1].isdigit():  # a figure may hold spaces
                start = max(end, text.rfind(" ", end, start))
            end = text.find(" ", place) % (len(text) + 1)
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
