"""Removes the characters that Postgres refuses, and those that only matter in print, such as soft hyphens."""

import re
import unicodedata
from typing import Any

LINE_END = re.compile(r"\r\n?|[\v\f\x85]")
CONTROL = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")  # colour codes go whole
TYPOGRAPHY = re.compile(r"[\x80-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\uf000-\uf0ff]")
SOFT_LINE_END = re.compile(r"\xad[ \r]*\n")
JOINERS = "\u200c\u200d"
FIRST_JOINING_SCRIPT = "\u0600"


def storable(text: str) -> str:
    if not text.isprintable():
        text = CONTROL.sub("", LINE_END.sub("\n", text))
    return unicodedata.normalize("NFC", text)


def storable_json(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {storable_json(key): storable_json(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [storable_json(inner) for inner in value]
    return value


def one_line(text: str) -> str:
    return " ".join(storable(_without_typography(text)).split())


def plain_lines(text: str) -> str:
    """Single ordinary spaces between words, so that "75 000" is found as it is typed."""
    lines = storable(_without_typography(text)).split("\n")
    return "\n".join([" ".join(line.split()) for line in lines]).strip()


def _without_typography(text: str) -> str:
    text = text.replace("\u2011", "-")  # a hyphen that does not break
    return text if text.isprintable() else TYPOGRAPHY.sub(_plain, SOFT_LINE_END.sub("", text))


def _plain(found: re.Match[str]) -> str:
    character = found[0]
    if character < "\xa0":  # Windows dashes and quotation marks that were once read as Latin-1
        return character.encode("latin-1").decode("cp1252", "ignore")
    if character in JOINERS and found.string[found.start() - 1] >= FIRST_JOINING_SCRIPT:  # Persian, Indic, emoji
        return character
    return " " if "\uf000" <= character <= "\uf0ff" else ""  # a bullet or a dash in Word's symbol font
