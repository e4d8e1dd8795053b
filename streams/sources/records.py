"""A JSON or XML file as nested dictionaries, the same for both."""

import re
from collections import defaultdict
from typing import IO, Any

from lxml import etree
from pydantic_core import from_json

from schemas.encoding import as_text
from schemas.errors import BadInputError
from schemas.events import Rejection

MAX_FILE_BYTES = 32 * 2**20
MAX_KEPT_BYTES = 2**20
MAX_XML_DEPTH = 50
PROLOGUE = re.compile(r"\A\s*(?:<\?xml\s[^<>]*>\s*)?<!DOCTYPE[^<>\[]*>|<\?xml\s[^<>]*>")
INNER_SUBSET = re.compile(r"<!DOCTYPE[^<>\[]*\[")

Record = dict[str, Any]


def rejection(origin: str, error: BadInputError, raw: bytes) -> Rejection:
    return Rejection(origin, str(error), raw if len(raw) <= MAX_KEPT_BYTES else None)


def read_text(stream: IO[bytes]) -> str:
    raw = stream.read(MAX_FILE_BYTES + 1)
    if len(raw) > MAX_FILE_BYTES:
        raise BadInputError(f"is over {MAX_FILE_BYTES // 2**20} MiB: split it, or put events one to a line in .jsonl")
    return as_text(raw)


def json_records(text: str) -> list[Any]:
    """One value, or the values of a list."""
    try:
        value = from_json(text.rstrip("\x1a"))  # DOS tools end a file with this character
    except ValueError as error:
        raise BadInputError(f"is not valid JSON: {error}") from None
    return value if isinstance(value, list) else [value]


def xml_records(text: str) -> list[Record]:
    """One record for each root. With the document type gone, no entity can be declared, expanded or fetched."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    try:
        roots = etree.fromstring(f"<file>{PROLOGUE.sub('', text)}</file>", parser)
    except etree.XMLSyntaxError as error:
        if INNER_SUBSET.search(text):
            raise BadInputError("declares XML entities, which are never expanded: remove its DOCTYPE") from None
        raise BadInputError(f"is not well-formed XML: {error.msg}") from None
    return [{etree.QName(root).localname: _content(root, MAX_XML_DEPTH) or dict(root.items())} for root in roots]


def _content(element: etree._Element, levels_left: int) -> Record | str | None:
    if not len(element):
        return element.text
    if not levels_left:
        raise BadInputError(f"is nested more than {MAX_XML_DEPTH} levels deep")
    children = defaultdict(list)
    for child in element:
        children[child.tag.rpartition("}")[2]].append(_content(child, levels_left - 1))
    return {tag: values if len(values) > 1 else values[0] for tag, values in children.items()}
