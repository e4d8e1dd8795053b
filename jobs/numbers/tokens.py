"""Finds the digits and the number words of a text."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from jobs.numbers.figure import ONE
from jobs.numbers.vocabulary import COMMON, Kind, Vocabulary, any_of

# One character for one, so that offsets hold. İ is the only letter that grows in lower case.
PLAIN = (
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys([*"\t\xa0\u202f\u205f\u2060\u3000", *map(chr, range(0x2000, 0x200C))], " ")
    | dict.fromkeys("‐‑‒﹣", "-")
    | {"’": "'", "ʼ": "'", "٬": "'", "٫": ".", "٪": "%", "İ": "i", "ё": "е", "Ё": "е"}
)
UNUSUAL = re.compile(f"[{''.join(PLAIN)}]")
DIGITS = r"(?:(?!0)\d{1,3}(?:[ ']\d{3}(?!\d))++|\d++)(?:[.,]\d++)*+|(?<![^\s$€£¥(−-])[.,]\d++"
EXPONENT = r"(?<![a-z.,#])(?<!\w-)\d(?:[.,]\d{1,20}+)?e[+-]?\d\d?(?![a-z\d]|-\w)"
PRICED = rf"(?:{any_of(COMMON['before_currency'])})(?=[$€£¥₽](?!\d))"
KANJI_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
WORD = r"[a-zß-öø-ÿа-я\u0300-\u036f]++"
GROUPED = re.compile(r"((?!0)\d{1,3}([.,])(?:\d\d\2)*\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
DECIMAL = re.compile(r"([\d ']*)(?:([.,])(\d+))?")
LONGEST_WORD = 120
VULGAR = {"¼": Decimal("0.25"), "½": Decimal("0.5"), "¾": Decimal("0.75")}


class Token(NamedTuple):
    kind: Kind
    value: Decimal
    start: int
    end: int
    precision: Decimal = ONE


def fold(text: str) -> str:
    """Lower case, with one kind of space, hyphen and digit, and as long as the original."""
    return UNUSUAL.sub(lambda match: PLAIN[match[0]], text).lower()


def find_tokens(text: str, vocabulary: Vocabulary) -> Iterator[Token]:
    for match in _scanner(vocabulary).finditer(text):
        if match.lastgroup == "priced":
            yield Token(Kind.COUNTED_SCALE, Decimal(COMMON["before_currency"][match[0]]), *match.span())
        elif match.lastgroup:
            yield from _digits(match[0].translate(KANJI_DIGITS), match.start(), vocabulary.decimal_mark)
        elif len(word := match[0]) <= LONGEST_WORD and (words := vocabulary.split(word)):
            start = match.start()
            for (kind, value), length in words:
                yield Token(kind, value, start, start + length, last_place(value))
                start += length


@cache
def _scanner(vocabulary: Vocabulary) -> re.Pattern[str]:
    if vocabulary.unspaced:
        words = rf"(?P<kanji>[{''.join(map(chr, KANJI_DIGITS))}]{{2,}})|{any_of(vocabulary.words)}"
    else:
        words = rf"(?:{any_of(word for word in vocabulary.words if ' ' in word)})\b|{WORD}"
    return re.compile(rf"(?P<priced>{PRICED})|{words}|(?P<digits>{EXPONENT}|(?:\d++ ?)?[¼½¾]|{DIGITS})")


def _digits(written: str, start: int, decimal_mark: str) -> Iterator[Token]:
    """One number, or each part of what is no number in any notation: 3.2.1, 15.3.2023, 2019,2020."""
    if (value := _value(written, decimal_mark)) is not None:
        yield Token(Kind.DIGITS, value, start, start + len(written), last_place(value))
        return
    for part in re.finditer(r"\d+", written):
        yield Token(Kind.DIGITS, Decimal(part[0]), start + part.start(), start + part.end())


def _value(written: str, decimal_mark: str) -> Decimal | None:
    """The language decides only what could be either: 4,800 and 4.800."""
    if "e" in written:
        return Decimal(written.replace(",", "."))
    if written[-1] in VULGAR:
        return Decimal(written[:-1] or 0) + VULGAR[written[-1]]
    if (grouped := GROUPED.fullmatch(written)) and (grouped[2] != decimal_mark or len(re.findall(r"\D", written)) > 1):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or ''}")
    if plain := DECIMAL.fullmatch(written):
        whole, mark, decimals = plain.groups("")
        if mark == decimal_mark or min(len(whole), len(decimals)) < 4:
            return Decimal(re.sub("[ ']", "", whole) + "." + decimals)
    return None


def last_place(value: Decimal) -> Decimal:
    return ONE.scaleb(int(value.as_tuple().exponent))
