"""How well each article fits a topic, by its words and by its meaning: from 0 to 1, and `FITS` is enough."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from threading import Condition, Lock

import numpy as np
from cachetools import LRUCache, TTLCache, cached

from answers.builtin.closeness import tokens_of
from answers.calculations import private_values
from answers.chat.news.subjects import SUBJECTS, Subject, subjects_of
from answers.resources import Resources
from answers.search.bm25 import score_words
from answers.search.query import parse
from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.privacy import Veil
from jobs.stories.sketching import recipe
from schemas.errors import BadInputError, KvarnError
from store.database import Connection
from store.news import Articles
from store.text_index import collection
from store.vectors import active_set

FITS = 0.5
# The cosine that is enough. The embedder knows few names, and takes one that it does not know to be like any other.
NEAR_A_SUBJECT, NEAR_A_TOPIC, NEAR_A_NAME = 0.32, 0.38, 0.48
NAMED, SIGNALLED = 0.5, 0.25  # for having the word at all. Up to 0.5 more comes with its prominence
UNREMARKABLE, SUPPORT = 0.3, 0.4  # a meaning below the first speaks against a word, and one above it for the word
NAME_SHARE = 0.25  # beside the gist, in the meaning of a broad subject
LONGEST_TOPIC = 200
REMEMBERED: TTLCache[tuple[str, str], Floats] = TTLCache(maxsize=5000, ttl=3600)
REMEMBERING = Lock()


class Topics:
    """While the embedder is away, or the private names that must be kept from it are unknown, words alone decide."""

    def __init__(self, connection: Connection, resources: Resources, topics: Sequence[str]) -> None:
        self._connection, self._whole = connection, collection(connection)
        self._subjects = [subjects_of(topic[:LONGEST_TOPIC]) for topic in topics]
        self._vectors: Floats = np.empty(0, np.float32)
        self.recipe: str | None = None
        with suppress(KvarnError):
            if any(self._subjects) and (stored := active_set(connection)):
                embedder = _veiled(resources.embedders.of(stored), resources)
                self._vectors = _vectors(embedder, list(chain(*self._subjects)))
                self.recipe = recipe(stored.embedding)

    def fits(self, articles: Articles) -> Floats:
        """A row for each topic, and a column for each article."""
        fits = np.zeros((len(self._subjects), len(articles.facts)), np.float32)
        numbers, cosines = articles.facts["number"].astype(np.intp), iter(self._cosines(articles))
        for row, subjects in zip(fits, self._subjects, strict=True):
            for subject in subjects:
                by_meaning = FITS * next(cosines) / _enough(subject)
                by_words = self._by_words(subject, numbers)
                supported = by_words + SUPPORT * np.nan_to_num(by_meaning - UNREMARKABLE)
                np.fmax(row, np.fmax(by_meaning, supported * (by_words > 0)), out=row)
        return fits.clip(max=1)

    def _cosines(self, articles: Articles) -> Floats:
        """Not a number where there is no meaning to compare."""
        cosines = np.full((sum(map(len, self._subjects)), len(articles.facts)), np.nan, np.float32)
        if (meanings := articles.meanings).size:
            lengths = np.sqrt(np.einsum("ij,ij->i", meanings, meanings))
            cosines[:, articles.facts["has_meaning"]] = self._vectors @ meanings.T / lengths
        return cosines

    def _by_words(self, subject: Subject, numbers: np.typing.NDArray[np.intp]) -> Floats:
        best = np.zeros(len(numbers), np.float32)
        for words, worth in (dict.fromkeys(subject.signs, SIGNALLED) | dict.fromkeys(subject.names, NAMED)).items():
            with suppress(BadInputError):  # it has no word to look for, or too many
                found = score_words(self._connection, parse(words, every_word=True), self._whole)
                shares = found.scores.take(numbers, mode="clip") / found.ceiling
                np.maximum(best, (shares > 0) * (worth + shares / 2), out=best)
        return best


def _enough(subject: Subject) -> float:
    return NEAR_A_SUBJECT if subject.gist else NEAR_A_NAME if subject.names[0].istitle() else NEAR_A_TOPIC


def _veiled(embedder: Embedder, resources: Resources) -> Embedder:
    return embedder if embedder.is_local else embedder.hiding(Veil(private_values(resources.settings)).hide)


def _vectors(embedder: Embedder, subjects: list[Subject]) -> Floats:
    """Those that are not remembered are embedded together."""
    broad, any_name = _broad_subjects(embedder)
    keys = [(embedder.recipe.recipe, subject.names[0]) for subject in subjects if not subject.gist]
    with REMEMBERING:
        known = {key: vector for key in keys if (vector := REMEMBERED.get(key)) is not None}
    missing = [key for key in dict.fromkeys(keys) if key not in known]
    new = dict(zip(missing, unit(_embed(embedder, [name for _, name in missing]) - any_name), strict=True))
    with REMEMBERING:
        REMEMBERED.update(new)
    own = {name: vector for (_, name), vector in (known | new).items()}
    return np.array([broad[subject.gist] if subject.gist else own[subject.names[0]] for subject in subjects])


@cached(LRUCache(2), key=lambda embedder: embedder.recipe.recipe, condition=Condition())
def _broad_subjects(embedder: Embedder) -> tuple[dict[str, Floats], Floats]:
    """By their gists, and the mean of their names. Any bare word is near every short text, so that is taken away."""
    gists = [subject.gist for subject in SUBJECTS]
    of_names, of_gists = _embed(embedder, [subject.names[0] for subject in SUBJECTS]), _embed(embedder, gists)
    vectors = unit(unit(of_gists - of_gists.mean(0)) + NAME_SHARE * unit(of_names - of_names.mean(0)))
    return dict(zip(gists, vectors, strict=True)), of_names.mean(0)


def _embed(embedder: Embedder, texts: list[str]) -> Floats:
    return embedder.embed(tokens_of(embedder, texts), hurried=True)
