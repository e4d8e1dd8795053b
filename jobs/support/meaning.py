"""How near a sentence comes in meaning to some part of an original."""

from collections.abc import Sequence

import numpy as np
from more_itertools import chunked

from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.sentences import find_sentences
from jobs.support.original import Original
from schemas.errors import UnavailableError

MOST_TOKENS = 12_000  # for one answer: a few seconds of a processor


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._tokens_left = embedder, MOST_TOKENS
        self._parts: dict[Original, Floats] = {}

    def nearness(self, sentence: str, cited: Sequence[Original]) -> float | None:
        """The best cosine, or None where the embedder is away or has done its share."""
        try:
            parts = np.vstack([self._parts_of(original) for original in cited])
            return float((parts @ unit(self._embed([sentence]).sum(0))).max())
        except UnavailableError:
            self._tokens_left = 0
            return None

    def _parts_of(self, original: Original) -> Floats:
        """Each sentence, and each two neighbours, since a paraphrase often joins them."""
        if original not in self._parts:
            vectors = self._embed([original.text[start:end] for start, end in find_sentences(original.text)])
            self._parts[original] = np.vstack([vectors, unit(vectors[1:] + vectors[:-1])])
        return self._parts[original]

    def _embed(self, texts: list[str]) -> Floats:
        tokenizer = self._embedder.tokenizer
        readable = texts if self._tokens_left > 0 else []
        passages = [part for text in readable for part in chunked(tokenizer.encode(text), tokenizer.window)]
        self._tokens_left -= sum(map(len, passages))
        if not passages or self._tokens_left < 0:
            raise UnavailableError("No more is embedded for this answer.")
        return self._embedder.embed(passages)
