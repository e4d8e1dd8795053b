"""Removes a motion's letterhead, page headers and signatures. Their facts are in the metadata."""

import re
from collections.abc import Iterable

from jobs.cleaning.markup import Block

HEAD_BLOCKS = 6
DESIGNATION = r"\d{4}(?:/\d{2,4})?: ?\w{1,8}"
SCAN_NOTICE = "Observera att dokumentet är inskannat"
HEAD_LINE = re.compile(
    rf"Motion(?: till riksdagen)?(?: {DESIGNATION})?|{DESIGNATION}|av [^!?]{{1,300}}(?:\)|m\. ?fl\.)"
    rf"|{SCAN_NOTICE}.{{0,40}}"
)
PAGE_LINE = re.compile(
    rf"Mot\. ?{DESIGNATION}(?: \d{{1,3}})?|Stockholm den \d\d? \w+ \d{{4}}"
    r"|\S{1,3} Riksdagen \d{4}.{0,20} Nr [\d–—-]+"
)
PARTY = re.compile(r" ?\([A-Za-z-]{1,4}\)")
MAX_NAME = 60
SIGNATURE_STYLE = "Underskrifter"


def without_frame(blocks: list[Block], signers: Iterable[str]) -> list[Block]:
    names = {name.casefold() for name in signers}
    head = [block for block in blocks[:HEAD_BLOCKS] if not all(map(HEAD_LINE.fullmatch, block.text.split("\n")))]
    rest = head + blocks[HEAD_BLOCKS:]
    kept = [block for block in rest if not (PAGE_LINE.fullmatch(block.text) or _is_signature(block, names))]
    return _without_page_breaks(kept) if blocks and blocks[0].text.startswith(SCAN_NOTICE) else kept


def _without_page_breaks(scanned: list[Block]) -> list[Block]:
    """Drops page numbers, and joins a sentence that runs on from one page to the next."""
    paragraphs: list[list[str]] = []
    for text, _ in scanned:
        if paragraphs and text[0].islower() and not paragraphs[-1][-1].endswith(tuple(".!?:,")):
            paragraphs[-1].append(text)
        elif not (text.isdecimal() and len(text) <= 3):
            paragraphs.append([text])
    return [Block("\n".join(parts), "") for parts in paragraphs]


def _is_signature(block: Block, names: set[str]) -> bool:
    """Authors put the signature style on other text too, so the style alone decides nothing."""
    if block.style == SIGNATURE_STYLE and PARTY.search(block.text[-6:]):
        return True
    lines = re.split(r" \| |\n", block.text)
    signed = sum(PARTY.sub("", line).casefold() in names for line in lines)
    return 2 * signed > len(lines) and max(map(len, lines)) <= MAX_NAME  # a scanner misreads some of the names
