"""Titles and bodies, which feeds give as plain text, as HTML, or as HTML that is escaped once too often."""

import html
import re
from html.entities import html5
from typing import NamedTuple

REFERENCE = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
# A lone <T> or <anna@example.org> is text.
INLINE_MARKUP = re.compile(r"</[a-z][\w:]*+\s*+>|<br\s*+/?>|<img\s", re.IGNORECASE)
MARKUP = re.compile(rf"{INLINE_MARKUP.pattern}|<(?:p|hr|li)\s*+/?>|<[a-z]++\s++[\w-]++=|<!--", re.IGNORECASE)
# Each alternative runs to the end rather than fail, which keeps the search linear.
UNSEEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|title|template|noscript|iframe|svg|select|xml)\b.*?(?:</\1\s*+>|\Z))",
    re.IGNORECASE | re.DOTALL,
)
TAG = re.compile(r"""<[a-zA-Z/!?](?:[^<>=]++|="[^"]*+"|='[^']*+'|=)*+>?""")
BREAK = re.compile(r"<(?=br\b|/?(?:p|div|li|td|h\d)\b)", re.IGNORECASE)
# White space, and what cleaning drops: control characters, invisible marks and the bullets of Word's symbol font.
BLANK_RANGES = ((0, 0x20), (0x7F, 0xA0), (0x2000, 0x200F), (0x2028, 0x202F), (0x205F, 0x2069), (0xF000, 0xF0FF))
BLANK = "\xad\u3000\ufeff" + "".join(chr(code) for first, last in BLANK_RANGES for code in range(first, last + 1))


class Body(NamedTuple):
    """`words` is what a reader sees of it. Plain text has no `html`."""

    words: str
    html: str | None = None


def plain_body(text: str) -> Body | None:
    return Body(words) if (words := _unless_blank(text)) else None


def html_body(markup: str) -> Body | None:
    return Body(words, markup.strip()) if (words := _words(markup)) else None


def guessed_body(text: str) -> Body | None:
    """Where the feed does not say which it is. Text without tags keeps its line breaks."""
    if MARKUP.search(text):
        return html_body(text)
    text = unescaped(text)
    return html_body(text) if INLINE_MARKUP.search(text) else plain_body(unescaped(text))


def line(text: str) -> str:
    """A title or a name as plain text."""
    if "<" in text or "&" in text:
        for _ in range(2):
            text = _words(BREAK.sub(" <", text)) if INLINE_MARKUP.search(text) else unescaped(text)
    return literal_line(text)


def literal_line(text: str) -> str:
    return _unless_blank(" ".join(text.split()))


def unescaped(text: str) -> str:
    """Only whole references, so that the address ?a=1&copy=2 stays as it is."""
    return REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    return html.unescape(reference[0]) if reference[1][0] == "#" else html5.get(reference[1], reference[0])


def _words(markup: str) -> str:
    return _unless_blank(unescaped(TAG.sub("", UNSEEN.sub("", markup))))


def _unless_blank(text: str) -> str:
    return text.strip() if text.lstrip(BLANK) else ""
