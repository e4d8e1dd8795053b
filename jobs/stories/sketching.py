"""An article's sketch: its prominent words, and one vector made from those of its title and passages."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from jobs.embedding.batching import Floats, unit
from jobs.stories.words import find_roles, hashed, weigh_words
from schemas.results import Document, EmbeddingRecipe, Span, Vector, fingerprint
from schemas.stories import Role, Sketch
from schemas.word_files import language_code

HALF_WEIGHT_AT = 300  # characters into the text
TITLE_SHARE = 0.3
SITE = re.compile(r"//([^/?#]*)")


def recipe(embedding: EmbeddingRecipe) -> str:
    return fingerprint("sketch", 1, embedding.recipe)


class Sketcher:
    def __init__(self, embed: Callable[[Sequence[str]], Floats], embedding: EmbeddingRecipe) -> None:
        self._embed, self._recipe = embed, recipe(embedding)

    def sketch(self, document: Document, title: "Vector | None", passages: Sequence[tuple[Span, Vector]]) -> Sketch:
        roles = find_roles(document.title or "", document.text, document.language)
        words = weigh_words(document.title or "", document.text, roles)
        return Sketch(
            recipe=self._recipe,
            title=document.title,
            language=language_code(document.language),
            outlet=_outlet(document),
            words=np.array(list(words), np.int32),
            prominence=np.array(list(words.values()), np.float16),
            roles=np.array([roles.get(word, Role.WORD) for word in words], np.uint8),
            meaning=self._meaning(title, passages).astype(np.float16),
        )

    def _meaning(self, title: "Vector | None", passages: Sequence[tuple[Span, Vector]]) -> Floats:
        """Means of many passages are short and point alike. Halfway to unit length, they compare as teasers do."""
        spans, vectors = zip(*passages, strict=True)
        weights = np.diff(np.log(HALF_WEIGHT_AT + np.array(spans))).ravel()
        mean = np.average(unit(np.array(vectors) - self._centre), axis=0, weights=weights)
        if title is not None:
            mean += TITLE_SHARE * (unit(title - self._centre) - mean)
        return np.asarray(mean / np.sqrt(np.linalg.norm(mean)), np.float32)

    @cached_property
    def _centre(self) -> Floats:
        """Some models give any two texts a cosine of 0.8. Seen from here, unrelated texts have about 0 with all."""
        unrelated = Path(__file__).with_name("unrelated.txt").read_text("utf-8").splitlines()
        return np.asarray(self._embed(unrelated).mean(0))


def _outlet(document: Document) -> int | None:
    feed, site = document.metadata.get("feed"), SITE.search(document.url or "")
    return hashed(f"{feed} {site and site[1]}") if feed or site else None
