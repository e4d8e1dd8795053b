"""The settings of the embedder, what it reads and gives, and the store's sets of vectors."""

from dataclasses import dataclass, field
from typing import Literal

from schemas.results import EmbeddingRecipe, Span, Vector

Precision = Literal["auto", "int8", "float"]
Pooling = Literal["mean", "cls", "lasttoken", "max"]
SetState = Literal["in use", "wanted", "kept"]


@dataclass(frozen=True)
class EmbeddingChoice:
    """Each field is the setting `embedding_FIELD`. None leaves it to the model."""

    model: str
    precision: Precision = "auto"
    query_prefix: str | None = None
    passage_prefix: str | None = None
    pooling: Pooling | None = None
    dimensions: int | None = None
    passage_tokens: int | None = None
    url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    tokenizer: str | None = None

    @property
    def source(self) -> str | None:
        """The hub name or folder whose files are needed here. Of an endpoint's model, that is the tokenizer at most."""
        return self.tokenizer if self.url else self.model

    @property
    def label(self) -> str:
        """The setting that names `source`, as a message begins."""
        return f"embedding_tokenizer: {self.tokenizer}" if self.tokenizer else f"embedding_model: {self.model}"


@dataclass(frozen=True)
class EmbeddingSet:
    """The passages and vectors of one recipe. The `embedding_recipes` table explains the fields."""

    embedding: EmbeddingRecipe
    choice: EmbeddingChoice | None
    active: bool
    wanted: bool
    closing: bool
    misses: int

    @property
    def state(self) -> SetState:
        return "in use" if self.active else "wanted" if self.wanted else "kept"


@dataclass(frozen=True)
class SetReport:
    """`done` is the share of the documents that the set has, from 0 to 1."""

    recipe: str
    model: str
    dimensions: int
    state: SetState
    done: float
    bytes: int


@dataclass(frozen=True)
class Embeddable:
    """A document as an embedder needs it. Only an article has a `title` here, and only a tender has `clauses`."""

    text: str
    title: str | None
    clauses: list[Span]


@dataclass(frozen=True)
class Embedded:
    """A document's part of one set. The fields are those of `Prepared`."""

    passages: list[tuple[Span, bytes]]
    vectors: dict[bytes, Vector]
    embedded: int
    title_vector: tuple[bytes, Vector] | None
