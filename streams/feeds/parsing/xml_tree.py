"""XML as publishers write it. Reading starts at the root, so no entity can be declared, expanded or fetched."""

import re
from html.entities import html5

from lxml import etree
from lxml.html.defs import tags as html_tags

from schemas.errors import BadInputError
from streams.feeds.parsing.mending import mended

PAGE = "html"
FEED_ROOTS = ("rss", "rdf", "feed", "channel")
MAX_PROLOG, MAX_TAGS, MAX_NAMESPACE = 2**16, 1_000_000, 300
START_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]++:)?([A-Za-z][\w.-]*+)", re.DOTALL)
ENTITY = re.compile(r"<!ENTITY\s++(?!%)(\S++)")


def find_root(text: str) -> tuple[str | None, int]:
    """The root's name and place. A server's warnings, as text or HTML, may stand before it."""
    known, after_html = (*FEED_ROOTS, "opml"), False
    for tag in START_TAG.finditer(text, 0, MAX_PROLOG):
        name = (tag[1] or "").lower()
        if name in (PAGE, "head", "body"):
            return PAGE, 0
        if name in html_tags:
            after_html = True
        elif name and (name in known or not after_html):
            return name, tag.start()
    return (PAGE if after_html else None), 0


def read_tree(text: str, start: int) -> tuple[etree._Element, bool]:
    """The root at `start`, and whether the text is cut off."""
    if any(f"{name};" not in html5 for name in ENTITY.findall(text, 0, start)):
        raise BadInputError("declares XML entities, which are never expanded: it must come without its DOCTYPE")
    if text.count("<") > MAX_TAGS:
        raise BadInputError(f"is over the limit of {MAX_TAGS:,} tags: ask for a feed with fewer entries")
    try:
        root, cut_off = _parse(text[start:], lenient=False), False
    except etree.XMLSyntaxError:
        whole, cut_off = mended(text[start:])
        root = _parse(whole, lenient=True)
    if any(len(name) > MAX_NAMESPACE for _, (_, name) in etree.iterwalk(root, events=("start-ns",))):
        raise BadInputError(f"has a namespace of over {MAX_NAMESPACE} characters, which every tag would repeat")
    return root, cut_off


def attributes(element: etree._Element, *names: str) -> dict[str, str]:
    """Those named, whatever their prefix and letter case. lxml's `items` takes quadratic time."""
    keys = {local(str(key)): str(key) for key in element.attrib}
    return {name: element.get(keys[name], "").strip() for name in names if name in keys}


def local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2].lower()


def _parse(text: str, lenient: bool) -> etree._Element:
    """Left to recover by itself, lxml drops text. After mending it only has undeclared prefixes to forgive."""
    parser = etree.XMLParser(
        recover=lenient, huge_tree=lenient, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(text.encode(errors="replace"), parser)
