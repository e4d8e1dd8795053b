"""Finds the passages that may answer a question, by words and by meaning."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from answers.bm25 import WordScores, score_words
from answers.builtin.closeness import Meaning
from answers.builtin.question import Question
from answers.builtin.wording import WORD
from answers.excerpts import Marker, Match
from answers.query import MOST_TERMS, Query, Term
from answers.search import Candidates
from jobs.terms.words import Language, fold
from schemas.kinds import Kind
from schemas.results import Span
from store import questions
from store import search as store
from store.database import Connection
from store.search import Found, Scope
from store.text_index import collection

CANDIDATES, DOCUMENTS_READ = 30, 12
COMPOUND_SHARE, TITLE_SHARE = 0.7, 0.7
WORDS_WEIGHT = 0.8
ACROSS_LANGUAGES = 0.45
SAME_TITLE = 0.8
SHORTEST_ASKING_TITLE = 4


@dataclass(frozen=True)
class Reading:
    """A document, with the places of the question's words in it."""

    document: Found
    weights: dict[Term, float]
    matches: list[Match]
    in_title: list[Match]
    is_foreign: bool

    def coverage(self, span: Span) -> float:
        """The share of the question's words that a stretch has, the rare ones counting most."""
        first, last = (bisect_left(self.matches, place, key=lambda match: match.start) for place in span)
        shares = dict.fromkeys(self.weights, 0.0)
        for matches, worth in ((self.matches[first:last], 1), (self.in_title, TITLE_SHARE)):
            for match in matches:
                shares[match.term] = max(shares[match.term], worth * max(match.share, COMPOUND_SHARE))
        return sum(self.weights[term] * share for term, share in shares.items()) / sum(self.weights.values())

    def strength(self, span: Span, closeness: float | None) -> float:
        """Across languages few words are shared, so meaning stands in for them. With no model, words stand alone."""
        coverage = self.coverage(span)
        if closeness is None:
            return (1 + WORDS_WEIGHT) * coverage**2
        return closeness + WORDS_WEIGHT * max(coverage, ACROSS_LANGUAGES * closeness * self.is_foreign)

    def names(self, words: Iterable[str]) -> bool:
        held = {match.term.text for match in chain(self.matches, self.in_title)}
        return all(term.text in held for term in _terms(words) if term in self.weights)


@dataclass(frozen=True)
class Lead:
    reading: Reading
    span: Span
    closeness: float | None

    @property
    def strength(self) -> float:
        return self.reading.strength(self.span, self.closeness)


def find_leads(
    connection: Connection, question: Question, scope: Scope, meaning: Meaning | None, language: str
) -> list[Lead]:
    """The strongest first."""
    candidates, words = _searching(connection, scope, question.words)
    if question.packs:
        candidates = Candidates(connection, scope, questions.pack_members(connection, question.packs))
    numbers, vector = candidates.by_words(words, CANDIDATES), meaning and store.literal(meaning.vector)
    if meaning and vector:
        cosines = candidates.by_meaning(vector, CANDIDATES) | store.similarities(connection, numbers, vector)
        scores = {n: meaning.closeness(cosines[n]) + float(words.of([n])[0]) / words.ceiling for n in cosines}
        numbers = sorted(scores, key=lambda number: (-scores[number], number))
    documents = store.found_documents(connection, numbers[:DOCUMENTS_READ], vector or None).values()
    leads = (
        Lead(reading, Span(start, end), meaning.closeness(cosine) if meaning else None)
        for reading in _readings(documents, question, Marker(words.weights), language)
        for start, end, cosine in reading.document.passages
    )
    return sorted(leads, key=lambda lead: (-lead.strength, lead.reading.document.document_id))


def titled(connection: Connection, asked: str, words: list[str], scope: Scope) -> Found | None:
    """The document whose title asks the question. A speech has its debate's title, and a tender its file's name."""
    candidates, scores = _searching(connection, scope, words)
    numbers = candidates.by_words(scores, CANDIDATES)
    titles = questions.titles(connection, numbers)
    likeness = {number: _likeness(asked, titles[number]) for number in numbers if number in titles}
    if not likeness or likeness[best := max(likeness, key=likeness.__getitem__)] < SAME_TITLE:
        return None
    found = store.found_documents(connection, [best], None)[best]
    return None if found.kind in (Kind.SPEECH, Kind.TENDER) or not found.text.strip() else found


def _likeness(asked: str, title: str) -> float:
    ours, theirs = (set(map(fold, WORD.findall(text))) for text in (asked, title))
    may_ask = len(theirs) >= SHORTEST_ASKING_TITLE or title.endswith(("?", "？", "か"))
    return may_ask * len(ours & theirs) / len(ours | theirs)


def _searching(connection: Connection, scope: Scope, words: list[str]) -> tuple[Candidates, WordScores]:
    whole = collection(connection)
    scores = score_words(connection, Query([], _terms(words)[:MOST_TERMS], [], ""), whole)
    return Candidates.within(connection, scope, whole.documents), scores


def _terms(words: Iterable[str]) -> list[Term]:
    return list(dict.fromkeys(Term(piece) for word in words for piece in Term(word).pieces()))


def _readings(documents: Iterable[Found], question: Question, marker: Marker, language: str) -> Iterator[Reading]:
    """A document that lacks a name in the question is about someone else. Another language may spell it otherwise."""
    for document in documents:
        rules = Language.of(document.language)
        matches = marker.matches(document.text, rules), marker.matches(document.title or "", rules)
        reading = Reading(document, marker.weights, *matches, is_foreign=not document.language.startswith(language))
        if reading.names(question.voices) and (reading.is_foreign or reading.names(question.names)):
            yield reading
