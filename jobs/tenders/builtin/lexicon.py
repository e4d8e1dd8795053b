"""The word lists, and the form in which they see a text.

A text is read as a line of lower-case words and marks between START and END. A number is #, a date DATE, a dash a
colon, and a party's name BUYER or SUPPLIER. A cue is a list of phrases apart by semicolons. A phrase is a regular
expression over whole words, in which * is any part of a word and " .. " stands for up to four words.
words/any.toml says what each cue means.
"""

import re
from collections.abc import Sequence
from functools import cache

from schemas.word_files import read_languages

WORD_LISTS = read_languages(__file__)
ANY = "any"
LISTS_BY_LANGUAGE = {code: name for name, lists in WORD_LISTS.items() for code in lists["languages"].split()}
COMMON_WORDS = {
    name: dict.fromkeys(lists["common"].split(), 1) | dict.fromkeys(lists["telling"].split(), 2)
    for name, lists in WORD_LISTS.items()
}
HEAD_START = 1.5

DASH = re.compile(" [-–—] ")
DATE = re.compile(r"\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d)\b")
NUMBER = re.compile(r"\d+(?:[.,:]\d+|\s\d{3}\b)*")
TOKEN = re.compile(r"[\w#]+(?:[-'][\w#]+)*|[,:?()%€$£°≤≥<>]")


def words_of(text: str) -> list[str]:
    marked = DASH.sub(":", text.lower().replace("’", "'"))
    return TOKEN.findall(NUMBER.sub("#", DATE.sub("DATE", marked)))


def line_of(words: Sequence[str]) -> str:
    return " ".join(["", "START", *words, "END", ""])


def lists_for(words: Sequence[str], language: str) -> str:
    """Those of the file's language, unless the small words are clearly another's, as in an English annex."""
    own = LISTS_BY_LANGUAGE.get(language, ANY)
    scores = {name: sum(map(common.__getitem__, common.keys() & words)) for name, common in COMMON_WORDS.items()}
    return max(scores, key=lambda name: scores[name] + HEAD_START * (name == own))


@cache
def pattern(lists: str, cue: str) -> re.Pattern[str]:
    """A cue that the language lacks is never found."""
    texts = (WORD_LISTS[name]["cues"].get(cue) for name in dict.fromkeys((lists, ANY)))
    return any_of([_expression(phrase) for text in texts if text for phrase in text.split(";")])


def any_of(expressions: Sequence[str]) -> re.Pattern[str]:
    """A match takes the space before it and leaves the one after."""
    return re.compile(f" (?:{'|'.join(expressions) or '(?!)'})(?= )")


def _expression(phrase: str) -> str:
    uncaptured = re.sub(r"(?<!\\)\((?!\?)", "(?:", phrase.strip().replace("\n", ""))
    return uncaptured.replace("*", r"[\w-]*").replace(" .. ", r" (?:\S+ ){0,4}?")
