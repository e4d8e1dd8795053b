"""Where a tender's sentences end. Unlike in a speech, a doubtful stop is rather an end, and numbers abound."""

import re
from collections.abc import Iterator

from jobs import sentences as spoken
from jobs.reading.markers import MARKER, MONTHS
from jobs.reading.words import WORDS, ends_with
from jobs.sentences import CLOSERS, DOTTED, LOOK_AROUND, NEXT_WORD, OPENERS, spans_between
from schemas.results import Span

LEADING = WORDS["leading"] | spoken.WORDS["leading"]
CLOSING = WORDS["closing"] | spoken.WORDS["closing"]
STARTERS = WORDS["starters"] | {word.lower() for word in spoken.WORDS["starters"]}
LONGEST_ABBREVIATION = 6

BREAK = re.compile(
    rf"""(?P<stop>[.!?…])[{re.escape(CLOSERS)}*]{{0,4}}+(?:\[\w{{1,4}}\]|[⁰¹²³⁴-⁹]{{1,3}})?\s++
    | [。！？]
    | \.(?<=[a-zåäöæø]{{4}}\.)(?=[A-ZÅÄÖÆØ][a-zåäöæø]+\s)  # the space was forgotten
    | [:;]\s++(?:(?:and|or|och|og|eller)\s++)?(?=(?:[A-Za-z]|[ivx]{{2,4}}|\d\d?)\.\s*[A-Z][a-z]+\s+[\w/])  # a list
    | ;\s++(?=(?:{"|".join(sorted(word.title() for word in STARTERS))})\s[a-zåäöæø])
    | \s(?=[•▪●➢]\s*\w)
    | (?P<title>\s)(?<=[A-Z]{{3}}\s)\s*+(?=\d\d?\.\d\d?\.?\s+[A-Z][a-z])  # 12. INSURANCE 12.1 Cover""",
    re.VERBOSE,
)
SHORT_BRACKETS = re.compile(r"\([^()]{1,200}[^().!?]\)")
LAST_OF_LETTERS = re.compile(r"\b[A-Z],? (?:and|or|och|og|eller)$")
ACRONYM = re.compile(r"[A-Z]{2,4}\b")  # 5 p.m. EDT
MONTH = re.compile(MONTHS, re.IGNORECASE)
ONLY_MARKER = re.compile(r"\s*+(?:[A-Z][A-Za-z]{5,7} |§ ?)?(?:[\d.]{1,12}|[A-Za-z]|[ivxIVX]{1,5})")


def find_sentences(text: str) -> list[Span]:
    return spans_between(text, [0, *_ends(text), len(text)])


def _ends(text: str) -> Iterator[int]:
    start = 0
    text = SHORT_BRACKETS.sub(lambda aside: aside[0].replace(".", ","), text)
    for found in BREAK.finditer(text):
        before = text[max(start, found.start() - LOOK_AROUND) : found.start()]
        if found["title"] and (ends_with("references", before) or not before.isupper()):
            continue
        if found["stop"] and (ONLY_MARKER.fullmatch(text, start, found.start()) or not _is_end(before, found)):
            continue
        yield (start := found.end())


def _is_end(before: str, stop: re.Match[str]) -> bool:
    after = stop.string[stop.end() : stop.end() + LOOK_AROUND]
    following: str = NEXT_WORD.findall(after)[0]
    earlier, _, word = before.rpartition(" ")
    word = word.lstrip(OPENERS)
    if stop[0].rstrip() == "." and (verdict := _after_abbreviation(earlier, word, following, after)) is not None:
        return verdict
    if word.isdecimal() and len(word) <= 2 and MONTH.match(after):
        return False
    if following.islower() and not MARKER.match(after):
        return stop[0].rstrip() == "." and word.isalpha() and len(word) > LONGEST_ABBREVIATION
    return following not in ",;"


def _after_abbreviation(earlier: str, word: str, following: str, after: str) -> bool | None:
    """Whether a sentence ends with this abbreviation or initial, and None if the word is neither."""
    if len(word) == 1 and (ends_with("references", earlier) or LAST_OF_LETTERS.search(earlier)):
        return None
    if word.lower() in CLOSING and word != word.upper():
        return after[:1].isupper() and not ACRONYM.match(after)
    if word.lower() in LEADING or DOTTED.fullmatch(word) or (len(word) == 1 and word.isalpha()):
        return after[:1].isupper() and following.lower() in STARTERS
    return None
