"""The labels of one conversation, such as NAME_QKTRBW, and what each stands for.

A code is drawn at random, so no document can hold it beforehand, and a miscopied one is unlikely to be another's.
It has no vowel, digit or s, so it is no word or figure, and a genitive cannot become part of it.
"""

import re
import secrets
from enum import StrEnum
from typing import NamedTuple

LETTERS, CODE_LENGTH = "BCDFGHJKLMNPRTVW", 5
MASK = "\ufffc"  # stands in for what is already hidden while the rest is searched


class Kind(StrEnum):
    NAME = "NAME"
    PHONE = "PHONE"
    MAIL = "MAIL"
    IDENTITY = "IDENTITY"


LABEL = re.compile(
    rf"(?i)(?=[npmiq])(?P<kind>(?:{'|'.join(Kind)})[\\_* -]{{0,4}})?(?P<code>Q[{LETTERS}]{{{CODE_LENGTH}}})"
)


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind
    value: str


class Labels:
    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._values: dict[str, str] = {}

    def give(self, kind: Kind, value: str) -> str:
        while value not in self._labels:
            code = "Q" + "".join(secrets.SystemRandom().choices(LETTERS, k=CODE_LENGTH))
            if code not in self._values:
                self._labels[value], self._values[code] = f"{kind}_{code}", value
        return self._labels[value]

    def value(self, label: re.Match[str]) -> str | None:
        return self._values.get(label["code"].upper())
