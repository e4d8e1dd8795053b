"""Finds the leads for a question: the passages that may answer it, by words and by meaning."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from answers.builtin.closeness import Meaning
from answers.builtin.question import Question
from answers.builtin.wording import WORD
from answers.search import Candidates
from answers.search.bm25 import WordScores, score_words
from answers.search.excerpts import Marker, Match
from answers.search.query import MOST_TERMS, Query, Term
from jobs.terms.words import Language, fold
from schemas.kinds import Kind
from schemas.results import Span
from store import questions
from store import search as store
from store.database import Connection
from store.search import Found, Scope
from store.text_index import collection

CANDIDATES, DOCUMENTS_READ = 30, 12
COMPOUND_SHARE, TITLE_SHARE, NEARBY_SHARE = 0.7, 0.7, 0.5
NEARBY, SHORTEST_ACROSS = 600, 25  # characters
MEANING_WEIGHT = 0.6
WORDS_ALONE = 1.2
WORDS_EXPECTED = 0.12
UNNAMED = 0.9
KINDRED = dict.fromkeys(("no", "nb", "nn", "da"), "sv")
SAME_TITLE = 0.8
FEWEST_IN_A_TITLE = 3
QUESTION_MARK = re.compile("[?？]")


@dataclass(frozen=True)
class Reading:
    """A document, with the places of the question's words in it."""

    document: Found
    weights: dict[Term, float]
    matches: list[Match]
    in_title: list[Match]
    is_foreign: bool
    names: list[str]

    def coverage(self, span: Span) -> float:
        """The share of the question's words that a stretch has, the rare ones counting most."""
        around = self._within(Span(span.start - NEARBY, span.end + NEARBY))
        if not (around or self.in_title):
            return 0.0
        shares = dict.fromkeys(self.weights, 0.0)
        for matches, worth in ((self._within(span), 1), (self.in_title, TITLE_SHARE), (around, NEARBY_SHARE)):
            for match in matches:
                shares[match.term] = max(shares[match.term], worth * max(match.share, COMPOUND_SHARE))
        return sum(self.weights[term] * share for term, share in shares.items()) / sum(self.weights.values())

    def strength(self, span: Span, closeness: float | None) -> float:
        """Across languages few words are shared, so meaning stands in for them. With no model, words stand alone."""
        coverage = self.coverage(span)
        if closeness is None:
            return WORDS_ALONE * coverage
        across = closeness * (1 if self.is_named else UNNAMED) if self.is_foreign else 0
        across *= min(1, (span.end - span.start) / SHORTEST_ACROSS)
        return max(MEANING_WEIGHT * closeness + coverage - WORDS_EXPECTED, across)

    @cached_property
    def is_named(self) -> bool:
        return self.holds(self.names)

    def holds(self, words: Iterable[str]) -> bool:
        held = {match.term.text for match in chain(self.matches, self.in_title)}
        return all(term.text in held for term in _terms(words) if term in self.weights)

    def _within(self, span: Span) -> list[Match]:
        return self.matches[bisect_left(self._starts, span.start) : bisect_left(self._starts, span.end)]

    @cached_property
    def _starts(self) -> list[int]:
        return [match.start for match in self.matches]


@dataclass(frozen=True)
class Lead:
    reading: Reading
    span: Span
    closeness: float | None

    @cached_property
    def strength(self) -> float:
        return self.reading.strength(self.span, self.closeness)


def find_leads(
    connection: Connection, question: Question, scope: Scope, meaning: Meaning | None, seen: list[str]
) -> list[Lead]:
    """The strongest first."""
    candidates, words = _searching(connection, scope, question.words)
    if question.packs:
        candidates = Candidates(connection, scope, questions.pack_members(connection, question.packs))
    numbers, vector = candidates.by_words(words, CANDIDATES), meaning and store.literal(meaning.vector)
    if seen and not question.packs:
        numbers += store.first_members(connection, scope, questions.numbers_of(connection, seen), CANDIDATES)
    if meaning and vector:
        cosines = candidates.by_meaning(vector, CANDIDATES) | store.similarities(connection, numbers, vector)
        scores = {n: meaning.closeness(cosines[n]) + float(words.of([n])[0]) / words.ceiling for n in cosines}
        numbers = sorted(scores, key=lambda number: (-scores[number], number))
    documents = store.found_documents(connection, numbers[:DOCUMENTS_READ], vector or None).values()
    leads = (
        Lead(reading, Span(start, end), meaning.closeness(cosine) if meaning else None)
        for reading in _readings(documents, question, Marker(words.weights))
        for start, end, cosine in reading.document.passages
    )
    return sorted(leads, key=lambda lead: (-lead.strength, lead.reading.document.document_id))


def titled(connection: Connection, asked: str, words: list[str], scope: Scope) -> Found | None:
    """The document whose title asks the question. Any title of an article can, and else one with a question mark."""
    candidates, scores = _searching(connection, scope, words)
    numbers = candidates.by_words(scores, CANDIDATES)
    titles = questions.titles(connection, numbers)
    likeness = {number: _likeness(asked, titles[number]) for number in numbers if number in titles}
    if not likeness or likeness[best := max(likeness, key=likeness.__getitem__)] < SAME_TITLE:
        return None
    found = store.found_documents(connection, [best], None)[best]
    asks = QUESTION_MARK.search(titles[best]) or (found.kind == Kind.ARTICLE and len(words) >= FEWEST_IN_A_TITLE)
    return found if asks and found.text.strip() else None


def _likeness(asked: str, title: str) -> float:
    ours, theirs = (set(map(fold, WORD.findall(text))) for text in (asked, title))
    return len(ours & theirs) / len(ours | theirs)


def _searching(connection: Connection, scope: Scope, words: list[str]) -> tuple[Candidates, WordScores]:
    whole = collection(connection)
    scores = score_words(connection, Query([], _terms(words)[:MOST_TERMS], [], ""), whole)
    return Candidates.within(connection, scope, whole.documents), scores


def _terms(words: Iterable[str]) -> list[Term]:
    return list(dict.fromkeys(Term(piece) for word in words for piece in Term(word).pieces()))


def _readings(documents: Iterable[Found], question: Question, marker: Marker) -> Iterator[Reading]:
    """A document that lacks a name in the question is about someone else. Another language may spell it otherwise."""
    for document in documents:
        rules = Language.of(document.language)
        matches = marker.matches(document.text, rules), marker.matches(document.title or "", rules)
        is_foreign = KINDRED.get(document.language[:2], document.language[:2]) != question.language
        reading = Reading(document, marker.weights, *matches, is_foreign, question.names)
        if reading.holds(question.voices) and (reading.is_foreign or reading.is_named):
            yield reading
