"""Lists of subscriptions, as feed readers exchange them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import etree
from more_itertools import unique_everseen

from schemas.errors import BadInputError
from streams.feeds.parsing.decoding import decoded
from streams.feeds.parsing.entries import MAX_LABEL
from streams.feeds.parsing.mending import FORBIDDEN
from streams.feeds.parsing.texts import line
from streams.feeds.parsing.xml_tree import attributes, find_root, read_tree

SUBFOLDER = " / "
FEED_SCHEME = re.compile(r"\Afeed:(?=https?:)|\Afeed(?=://)", re.IGNORECASE)


class Subscription(NamedTuple):
    url: str
    title: str | None = None
    folder: str | None = None


def read_opml(raw: bytes) -> list[Subscription]:
    """Each address once, as it is written: whoever subscribes checks it."""
    text = decoded(raw)
    root, start = find_root(text)
    if root != "opml":
        raise BadInputError("is not OPML: export the subscriptions from the feed reader as OPML")
    tree, cut_off = read_tree(text, start)
    if cut_off:
        raise BadInputError("is cut off: export it again")
    if any("xmlurl" in stray.lower() for stray in map(str, tree.itertext())):
        raise BadInputError("has an outline with stray quotation marks, which hide its address: write them as &quot;")
    return list(unique_everseen(_subscriptions(tree, None), key=lambda subscription: subscription.url))


def write_opml(subscriptions: Iterable[Subscription]) -> bytes:
    opml = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(opml, "head"), "title").text = "Kvarn's feeds"
    folders: dict[tuple[str, ...], etree._Element] = {(): etree.SubElement(opml, "body")}
    for url, title, folder in subscriptions:
        path = tuple(folder.split(SUBFOLDER)) if folder else ()
        for depth, name in enumerate(path):
            if path[: depth + 1] not in folders:
                folders[path[: depth + 1]] = _outline(folders[path[:depth]], text=name, title=name)
        _outline(folders[path], type="rss", text=title or url, title=title or url, xmlUrl=url)
    return etree.tostring(opml, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _subscriptions(parent: etree._Element, folder: str | None) -> Iterator[Subscription]:
    for outline in parent:
        given = attributes(outline, "title", "text", "xmlurl")
        title = line(given.get("title") or given.get("text", ""))[:MAX_LABEL]
        if url := given.get("xmlurl"):
            address = FEED_SCHEME.sub(lambda scheme: "" if ":" in scheme[0] else "http", url)
            yield Subscription(address, None if title in ("", url) else title, folder)
        inner = folder if url else SUBFOLDER.join(filter(None, (folder, title)))[:MAX_LABEL]
        yield from _subscriptions(outline, inner or None)


def _outline(parent: etree._Element, **values: str) -> etree._Element:
    return etree.SubElement(parent, "outline", {key: FORBIDDEN.sub("", value) for key, value in values.items()})
