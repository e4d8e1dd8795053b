"""While a draft is checked, each citation is one private-use character. A model's own are removed first."""

import re

from schemas.word_files import read_toml

WORDS: dict[str, str] = read_toml(__file__, "words.toml")

FIRST_DOCUMENT, FIRST_TABLE = 0xF0000, 0x100000
GAP = "\ue000"  # where a citation was struck
CITING = "\U000f0000-\U0010fffd"
MARK = re.compile(f"[{CITING}]")
MARK_OR_GAP = re.compile(f"[{CITING}{GAP}]")
DOUBT = "[?]"


def document_mark(number: int) -> str:
    return chr(FIRST_DOCUMENT + number - 1)


def table_mark(number: int) -> str:
    return chr(FIRST_TABLE + number - 1)


def documents_in(text: str) -> list[int]:
    """Places in the register, from 0, in order of first use."""
    return [ord(mark) - FIRST_DOCUMENT for mark in dict.fromkeys(MARK.findall(text)) if ord(mark) < FIRST_TABLE]


def tables_in(text: str) -> list[int]:
    return [ord(mark) - FIRST_TABLE for mark in dict.fromkeys(MARK.findall(text)) if ord(mark) >= FIRST_TABLE]


def renumbered(text: str) -> dict[int, str]:
    """How each mark is written in the answer, as a table for `str.translate`."""
    documents = {FIRST_DOCUMENT + place: f"[{number}]" for number, place in enumerate(documents_in(text), 1)}
    tables = {FIRST_TABLE + place: f"[T{number}]" for number, place in enumerate(tables_in(text), 1)}
    return documents | tables | {ord(GAP): ""}
