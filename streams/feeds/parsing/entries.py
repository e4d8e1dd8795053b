"""What a feed says, in the same shape for every format. Nothing here is checked yet."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from streams.feeds.parsing.texts import Body

MAX_LABELS, MAX_LABEL = 50, 300


class Entry(NamedTuple):
    """`content` is offered as the whole article, and `summary` as a part of it. `media` is a picture or a recording."""

    guid: str
    link: str | None
    title: str
    content: Body | None
    summary: Body | None
    media: str | None
    published: str
    updated: str
    authors: list[str]
    categories: list[str]


@dataclass(frozen=True)
class Channel:
    """`address` is the one that the feed gives as its own, and `built` is when it says that it was written."""

    title: str
    site: str | None
    address: str | None
    entries: Iterable[Entry]
    cut_off: bool = False
    built: str = ""


def labels(names: list[str]) -> list[str]:
    """Bounded, since one feed's authors are copied into all its entries."""
    return list(dict.fromkeys(name[:MAX_LABEL] for name in names if name))[:MAX_LABELS]
