"""Broad subjects, known by their names in each language."""

import re
from typing import NamedTuple

from answers.builtin.wording import whole
from jobs.terms.words import UNSPACED, WORD, inflected_keys, plain_keys
from schemas.word_files import read_toml

EITHER = re.compile(r"\s*(?:[,、/]|\s(?:and|or|och|eller|&)\s|(?<![ぁ-ゖ])[とや](?![ぁ-ゖ]))\s*")
MOST_ALTERNATIVES = 4


class Subject(NamedTuple):
    names: list[str]
    said: list[str]
    signs: list[str]
    gist: str = ""
    is_weather: bool = False


def _subject(gist: str, names: str, said: str = "", signs: str = "", is_weather: bool = False) -> Subject:
    sought, only_said, telling = (list(filter(None, words.split(", "))) for words in (names, said, signs))
    return Subject(sought, only_said, telling, gist, is_weather)


SUBJECTS = [_subject(**one) for one in read_toml(__file__, "subjects.toml")["subjects"]]
BY_NAME = {name.casefold(): subject for subject in SUBJECTS for name in (*subject.names, *subject.said)}
BY_FORM = {key: BY_NAME[name] for name in BY_NAME if WORD.fullmatch(name) for key in inflected_keys(name)}


def subjects_of(topic: str) -> list[Subject]:
    """One for each of "football and chess". A topic that is no broad subject is a subject of its own."""
    parts = [part for part in EITHER.split(topic) if WORD.search(part)][:MOST_ALTERNATIVES]
    return [_named(part) or Subject([part], [], []) for part in parts]


def subject_in(remark: str) -> str | None:
    """The name of a broad subject that the remark has somewhere in it."""
    longest_first = sorted(BY_NAME, key=len, reverse=True)
    return next((name for name in longest_first if name in remark.casefold() and _stands_in(name, remark)), None)


def _named(topic: str) -> Subject | None:
    name = topic.casefold().strip().removeprefix("the ")
    forms = sorted(plain_keys(name) & BY_FORM.keys()) if WORD.fullmatch(name) else []
    return BY_NAME.get(name) or (BY_FORM[forms[0]] if forms else None)


def _stands_in(name: str, remark: str) -> bool:
    return bool(UNSPACED.match(name) or whole(re.escape(name)).search(remark))
