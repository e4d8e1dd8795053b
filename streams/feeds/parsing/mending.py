"""Makes XML well-formed without losing a word: bare & and <, HTML's entities, tags that are never closed."""

import re
from html import escape

from lxml.html.defs import empty_tags

from schemas.errors import BadInputError
from streams.feeds.parsing.texts import unescaped

MAX_DEPTH = 256
ENTRY_TAGS = ("item", "entry")
VOID = empty_tags - {"link", "source"} | {"enclosure"}
NAME = r"[A-Za-z_][A-Za-z0-9_.-]{0,200}+(?::[A-Za-z_][A-Za-z0-9_.-]{0,200}+)?"
# Each part runs to the end rather than fail, which keeps the search linear. A value may hold HTML, quotes and all.
QUOTED = r""""(?:<[a-z]++\s[\w-]++="[^<>]*+>|[^"])*+"?|'[^']*+'?"""
PIECE = re.compile(
    rf"""<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z) | <!--.*?(?:-->|\Z) | <[?!][^<>]*+>
       | <(?P<closes>/?)(?P<name>{NAME})(?=[\s/>])(?P<rest>(?:[^<>=]++|=\s*+(?:{QUOTED})?)*+)(?P<whole>>?)
       | (?P<text>.[^<]*+)""",
    re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = re.compile(rf"""(?<![\w:.-])({NAME})\s*+=\s*+({QUOTED}|[^\s"']*+)""")
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def mended(text: str) -> tuple[str, bool]:
    """Also says whether the root never ends. The entry that is open then is left out."""
    tree = _Writer()
    for piece in PIECE.finditer(text):
        if piece["cdata"]:
            tree.pieces.append(escape(piece["cdata"], quote=False))
        elif not piece["whole"]:
            tree.pieces.append(escape(unescaped(piece[0]), quote=False) if piece["text"] or piece["name"] else "")
        elif piece["closes"]:
            tree.close(piece["name"])
        else:
            tree.open(piece["name"], piece["rest"])
        if not tree.names:
            break
    if not tree.starts and not piece["whole"]:
        raise BadInputError("is cut off or broken in its first tag: download it again")
    cut_off = bool(tree.names)
    tree.abandon()
    return FORBIDDEN.sub("", "".join(tree.pieces)), cut_off


def attributes_in(rest: str) -> dict[str, str]:
    """From what follows a tag's name. Of two with the same name, the first stands."""
    attributes: dict[str, str] = {}
    for key, value in ATTRIBUTE.findall(rest):
        attributes.setdefault(key, unescaped(value[1:-1] if value.startswith(('"', "'")) else value))
    return attributes


class _Writer:
    """`names` are the open elements, and `starts` their places among the pieces."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.names: list[str] = []
        self.starts: list[int] = []

    def open(self, name: str, rest: str) -> None:
        if len(self.names) == MAX_DEPTH:
            raise BadInputError(f"is nested more than {MAX_DEPTH} levels deep, which no feed needs")
        self.names.append(name)
        self.starts.append(len(self.pieces))
        attributes = attributes_in(rest)
        written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        self.pieces.append(f"<{name}{written}>")
        if rest.endswith("/") or name.lower() in VOID or (name.endswith("link") and "href" in attributes):
            self.close(name)

    def close(self, name: str) -> None:
        """Also closes what was left open inside it. An end tag that matches nothing is dropped."""
        closed = None if name in self.names else name
        while closed != name:
            closed = self.names.pop()
            self.starts.pop()
            self.pieces.append(f"</{closed}>")

    def abandon(self) -> None:
        for depth, name in enumerate(self.names):
            if name.rpartition(":")[2].lower() in ENTRY_TAGS:
                del self.pieces[self.starts[depth] :], self.names[depth:]
                break
        self.pieces += (f"</{name}>" for name in reversed(self.names))
