"""How near a sentence comes in meaning to some part of an original."""

from dataclasses import dataclass
from functools import cache

from more_itertools import chunked

from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.embedding.recent import embed_once
from jobs.passages import split
from jobs.sentences import find_sentences
from jobs.support.original import Original, Passages
from schemas.calls import CHARACTERS_PER_TOKEN
from schemas.errors import UnavailableError

# For one answer, in tokens. A processor does about 2,500 a second.
FOR_CLAIMS, FOR_CLOSER_LOOKS, FOR_UNSTORED = 1500, 200, 500
RUNNER_UP_WEIGHT = 0.15  # a paraphrase often joins two passages
USUAL_GAIN = 0.05  # of a closer look


@dataclass
class Allowance:
    tokens: int


class Meaning:
    """Gives cosines, or None where the embedder is away or has done its share."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._tokenizer, self._is_away = embedder, embedder.tokenizer, False
        self._claims, self._looks, self._unstored = map(Allowance, (FOR_CLAIMS, FOR_CLOSER_LOOKS, FOR_UNSTORED))
        self._vector, self._passages = cache(self._vector_of), cache(self._passages_of)
        self._sentences = cache(self._sentences_of)

    def nearness(self, sentence: str, original: Original) -> float | None:
        """To its passages. Only the sentence needs embedding, so long as those come with their vectors."""
        if not (cosines := self._cosines(sentence, original)):
            return None
        best = sorted(cosines.values())[-2:]
        return (1 - RUNNER_UP_WEIGHT) * best[-1] + RUNNER_UP_WEIGHT * best[0]

    def closer_look(self, sentence: str, original: Original) -> float:
        """How much nearer it comes to one sentence of the nearest passage."""
        cosines, nearness = self._cosines(sentence, original), self.nearness(sentence, original)
        vectors = self._sentences(max(cosines, key=cosines.__getitem__)) if cosines else None
        if nearness is None or vectors is None or (vector := self._vector(sentence)) is None:
            return USUAL_GAIN
        return max(0, float((vectors @ vector).max()) - nearness)

    def _cosines(self, sentence: str, original: Original) -> dict[str, float]:
        passages = original.passages or self._passages(original.text)
        if not passages or (vector := self._vector(sentence)) is None:
            return {}
        return {text: float(other @ vector) for text, other in passages.items()}

    def _vector_of(self, sentence: str) -> Floats | None:
        vectors = self._embed(list(chunked(self._tokenizer.encode(sentence), self._tokenizer.window)), self._claims)
        return None if vectors is None else unit(vectors.sum(0))

    def _sentences_of(self, passage: str) -> Floats | None:
        sentences = (self._tokenizer.encode(span.of(passage)) for span in find_sentences(passage))
        return self._embed([ids[: self._tokenizer.window] for ids in sentences], self._looks)

    def _passages_of(self, text: str) -> Passages:
        is_affordable = len(text) / CHARACTERS_PER_TOKEN <= self._unstored.tokens
        passages = split(text, find_sentences(text), self._tokenizer) if is_affordable else []
        vectors = self._embed([passage.token_ids for passage in passages], self._unstored)
        return {} if vectors is None else dict(zip((one.span.of(text) for one in passages), vectors, strict=True))

    def _embed(self, passages: list[list[int]], allowance: Allowance) -> Floats | None:
        """What is remembered counts too, so that a verdict owes nothing to earlier ones."""
        if self._is_away or not 0 < (tokens := sum(map(len, passages))) <= allowance.tokens:
            return None
        allowance.tokens -= tokens
        try:
            return embed_once(self._embedder, passages)
        except UnavailableError:
            self._is_away = True
            return None
