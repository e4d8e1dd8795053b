"""What is computed from an event. Every offset counts code points in `Document.text`."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from schemas.keywords import Keyword
from schemas.kinds import Kind
from schemas.stories import Sketch

if TYPE_CHECKING:
    import numpy as np

    from schemas.tenders import Survey

Vector: TypeAlias = "np.typing.NDArray[np.float16]"  # quoted, since numpy is slow to import


def fingerprint(*ingredients: object) -> str:
    """A recipe: whatever would change a result (step version, model, parameters), and not where it runs."""
    return hashlib.sha256(json.dumps(ingredients, sort_keys=True).encode()).hexdigest()[:16]


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Speech:
    """Who spoke and where. `speaker` has no title or party in it, and `party` is never a role."""

    person_id: str | None = None
    speaker: str | None = None
    party: str | None = None
    debate_id: str | None = None
    position: int | None = None
    is_reply: bool | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """An event after cleaning: NFC, and free of characters that Postgres refuses.

    `speakers` and `parties` are those of a speech's speaker or of a motion's signers.
    """

    id: str
    kind: Kind
    title: str | None
    text: str
    language: str
    published_at: datetime | None
    url: str | None
    metadata: dict[str, Any]
    speech: Speech | None = None
    speakers: tuple[str, ...] = ()
    parties: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Argument:
    kind: Literal["claim", "proposal"]
    text: str
    start_offset: int
    end_offset: int


@dataclass(frozen=True, slots=True)
class WrittenArgument(Argument):
    """`statement` is a model's words, and `support` each stretch that it points at. The first is the `text`."""

    statement: str
    support: list[Span]


@dataclass(frozen=True, slots=True)
class Summary:
    """`sentences` says where in the document the summary's words stand, if they are the document's own."""

    summary: str
    sentences: list[Span]
    arguments: list[Argument]
    tags: list[str]
    method: str
    recipe: str


@dataclass(frozen=True, slots=True)
class Terms:
    """A document as the text index sees it: its words in order, its index entries in parts, and a count of words."""

    words: str
    entries: list[str]
    length: int


@dataclass(frozen=True, slots=True)
class EmbeddingRecipe:
    recipe: str
    model: str
    dimensions: int


@dataclass(frozen=True, slots=True)
class Recipes:
    """What made each part of a prepared document."""

    cleaning: str
    passages: str
    terms: str
    embedding: EmbeddingRecipe


@dataclass(frozen=True, slots=True)
class Prepared:
    """Everything about a revision that appears at once. `vectors` is keyed by passage digest.

    `embedded` counts the passages that the model had to read, because no stored vector was there to reuse.
    """

    document: Document
    passages: list[tuple[Span, bytes]]
    vectors: dict[bytes, Vector]
    embedded: int
    terms: Terms
    summary: Summary | None
    next_step: str | None
    survey: "Survey | None" = None
    keywords: list[Keyword] = field(default_factory=list)
    sketch: Sketch | None = None
    title_vector: tuple[bytes, Vector] | None = None
