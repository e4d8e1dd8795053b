"""The word lists, and the form in which they see a clause.

A clause is read as a line of lower-case words and marks between START and END. A number is #, a date DATE, and a
party's name BUYER or SUPPLIER. A cue is a list of phrases apart by semicolons. A phrase is a regular expression over
whole words, in which * is the rest of a word and " .. " stands for up to four words.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files

WORD_LISTS = {
    path.name.removesuffix(".toml"): tomllib.loads(path.read_text("utf-8"))
    for path in sorted(files(__package__).joinpath("words").iterdir(), key=str)
}
COMMON_WORDS = {name: frozenset(lists.get("common", "").split()) for name, lists in WORD_LISTS.items()}
NAMES = {code: name for name, lists in WORD_LISTS.items() for code in lists.get("languages", "").split()}
ANY = "any"
HEAD_START = 1.5

DASH = re.compile(" [-–—] ")
DATE = re.compile(r"\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d)\b")
NUMBER = re.compile(r"\d+(?:[.,:]\d+| \d{3}\b)*")
TOKEN = re.compile(r"[\w#]+(?:[-'][\w#]+)*|[,:?()%€$£°≤≥<>]")


def words_of(text: str) -> list[str]:
    marked = DASH.sub(":", text.lower().replace("’", "'"))
    return TOKEN.findall(NUMBER.sub("#", DATE.sub("DATE", marked)))


def line_of(words: list[str]) -> str:
    return " ".join(["", "START", *words, "END", ""])


def lists_for(words: list[str], language: str) -> str:
    """The file's language, unless the small words are clearly another's, as in an English annex."""
    own = NAMES.get(language.lower().partition("-")[0], ANY)
    return max(COMMON_WORDS, key=lambda name: len(COMMON_WORDS[name].intersection(words)) + HEAD_START * (name == own))


@cache
def pattern(lists: str, cue: str) -> re.Pattern[str]:
    """A match takes the space before it and leaves the one after. A cue that the language lacks is never found."""
    cues = (WORD_LISTS[name]["cues"].get(cue) for name in dict.fromkeys((lists, ANY)))
    phrases = [_expression(phrase) for text in cues if text for phrase in text.split(";")]
    return re.compile(f" (?:{'|'.join(phrases) or '(?!)'})(?= )")


def _expression(phrase: str) -> str:
    phrase = re.sub(r"\((?!\?)", "(?:", phrase.strip().replace("\n", "").replace(r"\(", r"\x28"))
    return phrase.replace("*", r"[\w-]*").replace(" .. ", r" (?:\S+ ){0,4}?")
