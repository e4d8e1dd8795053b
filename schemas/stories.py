"""What articles are compared by, and the stories that a reader sees."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np

Halves: TypeAlias = "np.typing.NDArray[np.float16]"
Hashes: TypeAlias = "np.typing.NDArray[np.int32]"
Roles: TypeAlias = "np.typing.NDArray[np.uint8]"


class Role(IntEnum):
    """The names and figures of an article's opening tell its event from others on the same topic."""

    WORD = 0
    FIGURE = 1
    LATIN_NAME = 2
    OTHER_NAME = 3


@dataclass(frozen=True, eq=False)
class Sketch:
    """What is compared, between sketches of one `recipe`. `words` are sorted hashes, each with prominence and role."""

    recipe: str
    title: str | None
    language: str
    outlet: int | None
    words: Hashes
    prominence: Halves
    roles: Roles
    meaning: Halves


@dataclass(frozen=True, eq=False)
class Article:
    """`number` is new with each revision, and is the id of a story that it starts. `story` is where it has been."""

    id: str
    number: int
    story: int | None
    dated_at: datetime
    sketch: Sketch


class Sample(NamedTuple):
    """The words of some recent articles, each once for every article that has it."""

    articles: int
    words: Hashes


class Lead(NamedTuple):
    """An article that shares clues with a new one. One from the same batch has no story yet."""

    number: int
    story: int | None


@dataclass
class Placement:
    """The story of each new article, by its number, and the story that each merged one has gone into."""

    stories: dict[int, int] = field(default_factory=dict)
    merges: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    document_id: str
    outlet: str | None
    title: str | None
    url: str | None
    language: str
    dated_at: datetime


@dataclass(frozen=True)
class Story:
    """A row of `api.stories`, and the reader's day that it is listed under."""

    day: date
    id: int
    title: str | None
    summary: str | None
    method: str | None
    outlets: int
    sources: list[Source]
