"""RSS, RDF and Atom. Feeds mix their vocabularies, so one reader knows them all."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from html import escape

from lxml.etree import _Element as Element
from more_itertools import first_true

from streams.feeds.parsing.entries import Channel, Entry, labels
from streams.feeds.parsing.links import absolute, article_address
from streams.feeds.parsing.mending import ENTRY_TAGS, VOID
from streams.feeds.parsing.texts import Body, guessed_body, html_body, line, literal_line, plain_body
from streams.feeds.parsing.xml_tree import attributes, local, read_tree

XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# By namespace, or by the prefix itself where it is undeclared. The core vocabularies go without one.
PREFIXES = {
    "atom": "",
    "http://www.w3.org/2005/Atom": "",
    "http://purl.org/atom/ns": "",
    "http://purl.org/rss/1.0": "",
    "http://purl.org/rss/1.0/modules/content": "content",
    "http://purl.org/dc/elements/1.1": "dc",
    "http://purl.org/dc/terms": "dc",
    "http://search.yahoo.com/mrss": "media",
}
ITEMS = [f"{{*}}{spelling}" for tag in ENTRY_TAGS for spelling in (tag, tag.title(), tag.upper())]
PUBLISHED = ("pubdate", "published", "issued", "dc:date", "dc:issued", "created", "dc:created", "date")
UPDATED = ("updated", "modified", "dc:modified")
CONTENT = ("content:encoded", "content", "yandex:full-text", "full-text", "fulltext", "xhtml:body", "body")
SUMMARY = ("description", "summary", "dc:description")
MEDIA_TEXT = ("media:description", "itunes:summary")
PLAIN = ("text", "plain", "text/plain")
KEPT_ATTRIBUTES = ("href", "src", "alt", "title", "class")
NAME_AFTER_MAIL = re.compile(r"\A[^\s@]++@\S++ \((.+)\)\Z")
PICTURE = re.compile(r"""<img\s[^<>]{0,500}?src=["']([^"'<>]+)""", re.IGNORECASE)


class Fields:
    """An element's children by name, in lower case and with the usual prefix."""

    def __init__(self, element: Element, base: str | None) -> None:
        self.element, self.base = element, _rebased(element, base)
        self._children: defaultdict[str, list[Element]] = defaultdict(list)
        self._add(element)
        for group in self.all("media:group", "categories"):
            self._add(group)

    def all(self, *names: str) -> list[Element]:
        return [child for name in names for child in self._children.get(name, ())]

    def within(self, *names: str) -> Iterator["Fields"]:
        return (Fields(child, self.base) for child in self.all(*names))

    def text(self, *names: str) -> str:
        return first_true((child.text or "").strip() for child in self.all(*names)) or ""

    def title(self) -> str:
        return first_true(map(_line, self.all("title", "dc:title", "media:title"))) or ""

    def body(self, *names: str) -> Body | None:
        return first_true(map(_body, self.all(*names)))

    def link(self, relation: str) -> str | None:
        links = [link for link in self.all("link") if link.get("rel", "alternate").lower() == relation]
        links.sort(key=lambda link: "html" not in link.get("type", "html"))
        return first_true(
            article_address(link.get("href") or link.text or "", _rebased(link, self.base)) for link in links
        )

    def authors(self) -> list[str]:
        people = self.all("dc:creator") or self.all("author") or self.all("itunes:author")
        names = (Fields(person, None).text("name") if len(person) else person.text or "" for person in people)
        return labels([NAME_AFTER_MAIL.sub(r"\1", line(name)) for name in names])

    def _add(self, parent: Element) -> None:
        for child in parent:
            self._children[_name(child.tag, child.prefix)].append(child)


def read_channel(text: str, start: int, url: str | None) -> Channel:
    tree, cut_off = read_tree(text, start)
    root = Fields(tree, url)
    channel = next(root.within("channel"), root)
    address, site = channel.link("self"), channel.link("alternate")
    base = channel.base or address or site
    authors = channel.authors() if channel is root else []  # only Atom hands its authors down
    items = (item for item in tree.iter(*ITEMS) if _name(item.tag, item.prefix) in ENTRY_TAGS)
    entries = (_entry(Fields(item, base), authors) for item in items)
    return Channel(channel.title(), site, address, entries, cut_off, channel.text("lastbuilddate", *UPDATED))


def _entry(item: Fields, feed_authors: list[str]) -> Entry:
    guid = item.text("guid", "id") or attributes(item.element, "about").get("about", "")
    is_permalink = all(element.get("isPermaLink", "").lower() != "false" for element in item.all("guid"))
    link = article_address(item.text("feedburner:origlink")) or item.link("alternate")
    content, summary = item.body(*CONTENT), item.body(*SUMMARY)
    if not (content or summary):
        content = first_true(holder.body(*MEDIA_TEXT) for holder in (item, *item.within("media:content")))
    categories = item.all("category", "dc:subject")
    return Entry(
        guid=guid,
        link=link or (article_address(guid) if is_permalink else None),
        title=item.title(),
        content=content,
        summary=summary,
        media=None if content or summary else _media(item),
        published=item.text(*PUBLISHED),
        updated=item.text(*UPDATED),
        authors=item.authors() or feed_authors,
        categories=labels([line(tag.get("label") or tag.get("term") or tag.text or "") for tag in categories]),
    )


def _media(item: Fields) -> str | None:
    files = [file.get("url", "") for file in item.all("enclosure", "media:content", "media:thumbnail")]
    files += PICTURE.findall("".join(map(_source, item.all(*CONTENT, *SUMMARY))))
    return item.link("enclosure") or first_true(absolute(file, item.base) for file in files)


def _body(element: Element) -> Body | None:
    kind, source = element.get("type", "").lower(), _source(element)
    if len(element) or "html" in kind:
        return html_body(source)
    if kind in PLAIN:
        return plain_body(source)
    return None if "/" in kind and not kind.startswith("text/") else guessed_body(source)


def _line(element: Element) -> str:
    return (literal_line if element.get("type") in PLAIN and not len(element) else line)(_source(element))


def _source(element: Element) -> str:
    if len(element):
        return _inner_html(element)
    if element.get("mode") == "base64":
        with suppress(ValueError):
            return base64.b64decode(element.text or "").decode(errors="replace")
    return escape(element.text or "", quote=False) if "xhtml" in element.get("type", "") else element.text or ""


def _inner_html(element: Element) -> str:
    """lxml's own serialiser would copy in the feed's namespaces and prefixes. A nested entry is its own."""
    pieces = [escape(element.text or "", quote=False)]
    for child in element:
        if (tag := local(child.tag)) not in ENTRY_TAGS:
            kept = "".join(f' {key}="{escape(value)}"' for key, value in attributes(child, *KEPT_ATTRIBUTES).items())
            pieces += f"<{tag}{kept}>", _inner_html(child), "" if tag in VOID else f"</{tag}>"
        pieces.append(escape(child.tail or "", quote=False))
    return "".join(pieces)


def _rebased(element: Element, base: str | None) -> str | None:
    return absolute(element.get(XML_BASE, ""), base) or base


@lru_cache(maxsize=1024)
def _name(tag: str, prefix: str | None) -> str:
    namespace = tag[1:].rpartition("}")[0].rstrip("/#") if tag[0] == "{" else tag.rpartition(":")[0]
    prefix = PREFIXES.get(namespace, prefix if tag[0] == "{" else namespace)
    return f"{prefix}:{local(tag)}" if prefix else local(tag)
