"""How near a sentence comes in meaning to some part of an original."""

from functools import cache

import numpy as np
from more_itertools import chunked

from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.sentences import find_sentences
from jobs.support.original import Original
from schemas.calls import CHARACTERS_PER_TOKEN
from schemas.errors import UnavailableError

MOST_TOKENS = 16_000  # for one answer: a few seconds of a processor
KEPT_FOR_CITED = 8000


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._tokens_left = embedder, MOST_TOKENS
        self._parts: dict[Original, Floats] = {}
        self._vector = cache(lambda sentence: unit(self._embed([sentence], 0).sum(0)))

    def nearness(self, sentence: str, original: Original, is_cited: bool) -> float | None:
        """The best cosine, or None where the embedder is away or has done its share."""
        try:
            return float((self._parts_of(original, 0 if is_cited else KEPT_FOR_CITED) @ self._vector(sentence)).max())
        except UnavailableError:
            return None

    def _parts_of(self, original: Original, kept: int) -> Floats:
        """Each sentence, and each two neighbours, since a paraphrase often joins them."""
        if original not in self._parts:
            vectors = self._embed([original.text[start:end] for start, end in find_sentences(original.text)], kept)
            self._parts[original] = np.vstack([vectors, unit(vectors[1:] + vectors[:-1])])
        return self._parts[original]

    def _embed(self, texts: list[str], kept: int) -> Floats:
        """Tokens are counted before they are spent, and an embedder that fails is asked no more."""
        left, tokenizer = self._tokens_left, self._embedder.tokenizer
        if not 0 < sum(map(len, texts)) / CHARACTERS_PER_TOKEN < left - kept:
            raise UnavailableError("No more is embedded for this answer.")
        passages = [part for text in texts for part in chunked(tokenizer.encode(text) or [0], tokenizer.window)]
        self._tokens_left = 0
        vectors = self._embedder.embed(passages)
        self._tokens_left = left - sum(map(len, passages))
        return vectors
