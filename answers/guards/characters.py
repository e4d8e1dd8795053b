"""A draft as its reader would see it, so that nothing hides behind an escape or an odd character."""

import html
import re
import unicodedata
from functools import lru_cache

from jobs.cleaning.characters import storable

ENTITY = re.compile(r"&#?\w{1,30};")
ESCAPE = re.compile(r"\\++([\[\]().:/<>@#-])|(\\++)")
NOT_ASCII = re.compile(r"[^\x00-\x7f]")
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]")
# Japanese prose needs its own punctuation, so that is folded only inside a Latin word or a number.
WIDE_INSIDE = re.compile(r"(?<=[A-Za-z0-9])(?:[．：，－](?=[A-Za-z0-9/])|[。｡](?=[a-z]{2}))")
LOOK_ALIKES = {"\u2028": "\n", "\u2029": "\n", "\u2010": "-", "\u2011": "-", "\u2024": "."}


def as_seen(text: str) -> str:
    text = storable(ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    text = NOT_ASCII.sub(lambda character: _plain(character[0]), text)
    text = WIDE_INSIDE.sub(lambda stop: unicodedata.normalize("NFKC", stop[0]).replace("。", "."), text)
    return ESCAPE.sub(lambda escape: escape[1] or escape[2], text)


@lru_cache(maxsize=10_000)
def _plain(character: str) -> str:
    """Not NFKC throughout, which would make 102 of 10²."""
    category, folded = unicodedata.category(character), unicodedata.normalize("NFKC", character)
    if category in ("Cf", "Co") or BLANK.match(character):
        return ""
    is_variant = folded.isascii() and (category in ("Lu", "Ll", "Nd") or folded in "[]<>/@#^_")
    return folded if is_variant else LOOK_ALIKES.get(character, character)
