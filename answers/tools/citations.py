"""Citable ids, such as speech:HA0921-70#120-480.3f9a: a document, two offsets, and a check of the words between."""

import re
import zlib
from datetime import date
from typing import Any, NamedTuple

from answers.tools.results import label
from schemas.search import Shown

CITATION = re.compile(r"(.+)#(\d{1,9})-(\d{1,9})(?:\.([0-9a-f]{4}))?")
LONGEST_STRETCH = 8000
LONGEST_URL = 1000


class Citation(NamedTuple):
    """The check keeps an id from giving other words after an edit. One that is put together in SQL has none."""

    document_id: str
    start: int
    end: int
    check: str | None

    @classmethod
    def of(cls, document_id: str, start: int, words: str) -> "Citation":
        return cls(document_id, start, start + len(words), f"{zlib.crc32(words.encode()) & 0xFFFF:04x}")

    @classmethod
    def read(cls, id: str) -> "Citation | None":
        parts = CITATION.fullmatch(id)
        return cls(parts[1], int(parts[2]), int(parts[3]), parts[4]) if parts else None

    def holds_in(self, text: str) -> bool:
        found = self.of(self.document_id, self.start, text[self.start : self.end])
        return self.start <= self.end <= len(text) and self.check in (None, found.check)

    def __str__(self) -> str:
        return f"{self.document_id}#{self.start}-{self.end}.{self.check}"


def stretch(document_id: str, start: int, words: str, most: int) -> dict[str, Any]:
    """A source's id and text. Words past `most` characters are left out of both, after a sentence if possible."""
    if len(words) > most:
        ends = (words.rfind(mark, most // 2, most) + len(mark) for mark in ("\n", ". ", "。", " "))
        words = words[: next((end for end in ends if end > most // 2), most)]
    return {"id": str(Citation.of(document_id, start, words)), "document_id": document_id, "text": words}


def credit(
    title: str | None, speaker: str | None, party: str | None, day: date | None, url: str | None
) -> dict[str, Any]:
    """Who said it, where and when. Part of a link would lead elsewhere, so one that is too long is left out."""
    link = url if url and len(url) <= LONGEST_URL and url.lower().startswith(("http://", "https://")) else None
    labels = {"title": label(title), "speaker": label(speaker), "party": label(party)}
    return labels | {"date": day and day.isoformat(), "url": link}


def quoted(document: Shown, start: int, end: int, most: int) -> dict[str, Any]:
    about = credit(document.title, document.speaker, document.party, document.published_on, document.url)
    return stretch(document.id, start, document.text[start:end], most) | about
