"""Finds keywords by what someone has typed."""

import difflib
from collections.abc import Iterator

from jobs.keywords.keys import key_of
from schemas.errors import BadInputError, NotFoundError
from schemas.keywords import Keyword, Listed
from schemas.kinds import Kind
from store import keywords as store
from store.database import Connection, storable
from store.keywords import Subject

LONGEST_TYPED = 200
LATEST_ARTICLES, BEST_MATCHES = 200, 30
NEAR_MATCHES, NEIGHBOURS = 5, 2000
QUOTES = '"“”«»「」『』'


def list_keywords(connection: Connection, pattern: str, limit: int) -> list[Listed]:
    """Those that hold the pattern. One with a `*` must match the whole keyword."""
    key = key_of(_typed(pattern))
    return store.matching(connection, key.split("*") if "*" in key else ["", key, ""], limit)


def find_subject(connection: Connection, typed: str) -> Subject:
    """The keyword itself, else its base form, else the articles that have the words."""
    if not (keyword := _typed(typed).strip(QUOTES)):
        raise BadInputError("Name a keyword to explain. `kvarn keywords` lists them.")
    for form in _forms(keyword):
        if subject := store.linked(connection, key_of(form), LATEST_ARTICLES):
            return subject
    if numbers := _articles_with(connection, keyword):
        return store.indexed(connection, Keyword(keyword, key_of(keyword)), numbers)
    near = _near_matches(connection, key_of(keyword))
    advice = f"Near matches: {', '.join(near)}." if near else "`kvarn keywords PATTERN` lists the keywords."
    raise NotFoundError(f"No article has the keyword {keyword}. {advice}")


def _typed(text: str) -> str:
    if len(text) > LONGEST_TYPED:
        raise BadInputError(f"No keyword is longer than {LONGEST_TYPED} characters. Shorten it.")
    return " ".join(storable(text).split())


def _forms(keyword: str) -> Iterator[str]:
    yield keyword
    from jobs.summary.language import language_of  # the dictionaries take a while to load

    yield from (keyword.removesuffix(genitive) for genitive in ("'s", "’s", ":s") if keyword.endswith(genitive))
    for language in map(language_of, ("sv", "en")):
        yield from (language.entry(keyword) or keyword, language.word(keyword.lower(), False).lemma)
    if keyword.endswith("s"):
        yield keyword[:-1]


def _articles_with(connection: Connection, words: str) -> list[int]:
    # Search is slow to import, and only a keyword that no article is linked to needs it.
    from answers.search import Candidates
    from answers.search.bm25 import score_words
    from answers.search.query import Query, Term
    from store.search import Scope, searching
    from store.text_index import collection

    term = Term(words, quoted=True)
    if not term.words or Term(words).is_stop_word:
        return []
    with searching(connection):
        whole = collection(connection)
        candidates = Candidates.within(connection, Scope([Kind.ARTICLE], required=[[term.phrase()]]), whole.documents)
        return candidates.by_words(score_words(connection, Query([(term,)], [], [], words), whole), BEST_MATCHES)


def _near_matches(connection: Connection, key: str) -> list[str]:
    """Keywords that hold it, and those that begin like it and are spelled almost the same."""
    neighbours = {found for size in (1, 2, 3) for found in store.keys_from(connection, key[:size], NEIGHBOURS)}
    similar = (store.linked(connection, found, 1) for found in difflib.get_close_matches(key, neighbours, cutoff=0.75))
    near = [subject.keyword for subject in similar if subject]
    near += [listed.keyword for listed in store.matching(connection, ["", key, ""], NEAR_MATCHES)]
    return list(dict.fromkeys(near))[:NEAR_MATCHES]
