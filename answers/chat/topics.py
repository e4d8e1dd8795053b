"""Cuts a reader's words down to topics. They outlive the chat, so they are short terms and never sentences."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from more_itertools import windowed

from answers.builtin.wording import LISTS, WORD, wording_for
from answers.chat.rules.wording import words_for
from answers.search.query import parse
from jobs.summary import language as grammar
from jobs.summary.language import Role
from jobs.terms import words
from store.database import storable

MOST_WORDS, MOST_TERMS = 3, 3
LONGEST, LONGEST_UNSPACED, LONGEST_READ = 40, 12, 400
# An address is one piece, and so is a sign, so that either ends a term.
PIECE = re.compile(rf"\S*[@/]\S*|[ァ-ヺー々一-鿿]+|(?:{WORD.pattern})(?:-{words.LETTER}+)*|\S")
PERSONAL = re.compile(r"[@/]|\d{3}")
TELLING = (Role.NOUN, Role.NAME)


def short_topics(stated: str, language: str) -> list[str]:
    """A topic as the reader has put it, or its terms if it is too long."""
    topic = " ".join(storable(stated).split())
    if _is_short(topic, MOST_WORDS + 1):
        return [topic] if words.WORD.search(topic) else []
    return terms_of(topic, language)


def terms_of(text: str, language: str) -> list[str]:
    """The names, and the nouns with the words that qualify them."""
    pieces, lexicon = _pieces(text), grammar.language_of(language)
    roles = {piece: lexicon.word(piece, piece != pieces[0] and piece.istitle()).role for piece in pieces}
    roles |= {piece: Role.NOUN for piece in pieces if words.UNSPACED.match(piece) or piece[1:].isupper()}
    generic = wording_for(language).words("filler", "anyone", "counting") | words_for(language).lists["generic"]
    telling = _telling(pieces, generic)
    wanted = {piece for piece in telling if roles[piece] in (*TELLING, Role.ADJECTIVE)}
    runs = (list(alike) for run in _runs(pieces, wanted) for _, alike in groupby(run, str.islower))
    return _terms(run for run in runs if any(roles[piece] in TELLING for piece in run))


def searched_for(query: str) -> list[str]:
    """People search by bare words of any class. What a query excludes is no interest."""
    filler = {word for language in LISTS for word in wording_for(language).words("filler")}
    wanted = _telling(_pieces(parse(query, every_word=False).prose), filler)
    return _terms(_runs(_pieces(query), wanted))


def is_same(topic: str, other: str) -> bool:
    return len(words.WORD.findall(topic)) == len(words.WORD.findall(other)) and is_within(topic, other)


def is_within(topic: str, text: str) -> bool:
    """Whether its words stand together there, in any case and inflection."""
    forms = [words.inflected_keys(word) for word in words.WORD.findall(topic[:LONGEST_READ])]
    found = [words.plain_keys(word) for word in words.WORD.findall(text[:LONGEST_READ])]
    stretches = windowed(found, len(forms), frozenset[str]()) if forms else ()
    return any(all(map(frozenset.intersection, forms, stretch)) for stretch in stretches)


def _pieces(text: str) -> list[str]:
    return PIECE.findall(unicodedata.normalize("NFKC", text[:LONGEST_READ]))


def _telling(pieces: list[str], empty: set[str]) -> set[str]:
    """An abbreviation such as IT is no filler."""
    plain = (piece for piece in pieces if len(piece) > 1 and piece[0].isalpha() and not PERSONAL.search(piece))
    return {piece for piece in plain if piece.isupper() or not (piece.lower() in empty or words.is_stop_word(piece))}


def _runs(pieces: list[str], wanted: set[str]) -> list[list[str]]:
    return [list(run) for is_wanted, run in groupby(pieces, wanted.__contains__) if is_wanted]


def _terms(runs: Iterable[list[str]]) -> list[str]:
    terms = dict.fromkeys(term for run in runs for term in _split(run))
    return [term for term in terms if _is_short(term, MOST_WORDS)][:MOST_TERMS]


def _split(run: list[str]) -> list[str]:
    """A long run has a verb in its middle more often than at its ends."""
    if any(map(words.UNSPACED.match, run)):
        return run
    return list(map(" ".join, [run[:2], run[-2:]] if len(run) > MOST_WORDS else [run]))


def _is_short(topic: str, most_words: int) -> bool:
    longest = LONGEST_UNSPACED if words.UNSPACED.search(topic) else LONGEST
    return len(topic.split()) <= most_words and len(topic) <= longest
