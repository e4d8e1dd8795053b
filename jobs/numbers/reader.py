"""Decides from the words around a number whether it is a figure, and with what sign, unit and precision."""

import re
from decimal import localcontext

from jobs.numbers.figure import EXACT, ONE, Figure, Reading, Unit, share
from jobs.numbers.grammar import Grammar, Number
from jobs.numbers.tokens import fold
from jobs.numbers.vocabulary import Kind, Vocabulary, vocabulary_of
from schemas.results import Span

NEAR = 24
YEAR = re.compile(r"(?:1[6-9]|2[01])\d\d")
CLOCK = re.compile(r"\d\d?:[0-5]\d")
KANJI = re.compile("[一-鿿々]")
CLAUSE_END = re.compile(r"[.!?]|\Z")
DASHES = ("-", "–", "—", "−", "~", "〜")


LANGUAGES = ("en", "sv", "ru", "ja")


def read_figures(text: str, language: str) -> list[Figure]:
    """Every figure that the text states, in order."""
    with localcontext(EXACT):
        return _Reader(text, vocabulary_of(language)).figures()


def read_in_any_language(text: str) -> list[Figure]:
    """A figure is there once for each language that reads it."""
    return [figure for language in LANGUAGES for figure in read_figures(text, language)]


class _Reader:
    def __init__(self, written: str, vocabulary: Vocabulary) -> None:
        self._written = written
        self._text = fold(written)
        self._vocabulary = vocabulary

    def figures(self) -> list[Figure]:
        numbers = list(Grammar(self._text, self._vocabulary).numbers())
        stated = [
            number for index, number in enumerate(numbers) if self._is_figure(number, numbers[index + 1 : index + 2])
        ]
        figures = [self._figure(number) for number in stated]
        for index in reversed(range(len(figures) - 1)):
            first, second = figures[index : index + 2]
            if not self._is_year(first):
                first = self._in_range(first, stated[index], second, stated[index + 1])
            figures[index : index + 2] = self._paired(first, second)
        return figures

    def _is_figure(self, number: Number, following: list[Number]) -> bool:
        first, end = number.tokens[0], number.tokens[-1].end
        if first.kind == Kind.ARTICLE and len(number.tokens) == 1 and not self._counts_one(number, following):
            return False
        if self._vocabulary.unspaced and end - first.start == 1 and first.kind != Kind.DIGITS:
            in_word = KANJI.search(self._text, max(first.start - 1, 0), first.start) or KANJI.match(self._text, end)
            if in_word and not (self._unit(first.start, end) or self._vocabulary.tail.match(self._text, end)):
                return False
        idioms = self._vocabulary.idiom.finditer(self._text, max(first.start - NEAR, 0), end + NEAR)
        return not any(idiom.start() <= first.start and end <= idiom.end() for idiom in idioms)

    def _counts_one(self, article: Number, following: list[Number]) -> bool:
        """An article counts in "ett år", "minus ett", "en av fyra" and "en till två"."""
        _, _, start, end, _ = article.tokens[0]
        if self._text[start - 1 : start].isalnum():
            return False
        if self._unit(end, end) or self._before(self._vocabulary.minus, start) or CLAUSE_END.match(self._text, end):
            return True
        if not following or following[0].tokens[0].kind == Kind.ARTICLE or not 1 < following[0].tokens[0].value <= 10:
            return False
        gap = self._text[end : following[0].tokens[0].start]
        return bool(self._vocabulary.range.fullmatch(gap) or self._vocabulary.out_of.fullmatch(gap))

    def _figure(self, number: Number) -> Figure:
        start, end = number.tokens[0].start, number.tokens[-1].end
        value = number.value
        is_decimal = any(token.kind == Kind.POINT for token in number.tokens)
        is_share = value < 1 and number.tokens[-1].kind in (Kind.PART, Kind.ORDINAL) and not is_decimal
        unit = Unit.SHARE if is_share else self._unit(start, end)
        precision = number.precision if value else min(number.precision, ONE)
        if minus := self._before(self._vocabulary.minus, start):
            start, value = minus.start(), -value
        figure = Figure(self._written[start:end], Span(start, end), value, precision, unit)
        hedged = self._before(self._vocabulary.about, start) or self._vocabulary.or_so.match(self._text, end)
        if hedged and not self._is_year(figure):
            last_digit = ONE.scaleb(int(value.normalize().as_tuple().exponent))
            figure = figure._replace(precision=max(precision, min(last_digit, abs(value).scaleb(-1))))
        return figure.or_else(*self._other_readings(number, figure))

    def _other_readings(self, number: Number, figure: Figure) -> tuple[Reading, ...]:
        last, value = number.tokens[-1], figure.value
        if figure.unit == Unit.SHARE and last.kind == Kind.ORDINAL:
            return Reading(last.value), *share(value, ONE)
        if figure.unit == Unit.SHARE or (last.kind == Kind.HALF and not figure.unit):
            return share(value, ONE)
        if last.kind == Kind.ORDINAL and self._before(self._vocabulary.every, figure.span.start):
            return share(ONE, value)
        if 10 <= value < 100 and self._vocabulary.decade.match(self._text, last.end):
            return (Reading(value + (1900 if value > 20 else 2000)),)
        return ()

    def _in_range(self, first: Figure, low: Number, second: Figure, high: Number) -> Figure:
        """The 3 of "3–5 miljarder kronor" takes the scale and unit of the 5."""
        gap = self._text[first.span.end : second.span.start]
        if first.unit not in (None, second.unit or first.unit) or not self._vocabulary.range.fullmatch(gap):
            return first
        ranged = first._replace(unit=first.unit or second.unit)
        scale = high.tokens[-1].value
        if low.scale < scale == high.scale and abs(first.value) < 10_000:
            ranged = ranged._replace(value=first.value * scale, precision=first.precision * scale)
            if gap.strip() not in DASHES or ranged.value > second.value:
                return ranged.or_else(*first.readings)
        return ranged if gap.strip() in DASHES or ranged == first else ranged.or_else(*first.readings)

    def _paired(self, first: Figure, second: Figure) -> tuple[Figure, Figure]:
        """Two figures that also say one thing together: 2022/23, 14:30, "tre av fyra"."""
        gap = self._text[first.span.end : second.span.start]
        if gap in ("/", *DASHES) and self._is_year(first) and len(second.text) == 2 and second.text.isdecimal():
            year = first.value + (second.value - first.value % 100 + 100) % 100
            return first, second.or_else(Reading(year))
        both: tuple[Reading, ...] = ()
        if gap == ":" and CLOCK.fullmatch(self._text, first.span.start, second.span.end):
            both = (Reading(first.value + second.value.scaleb(-2), ONE.scaleb(-2)),)
        elif self._vocabulary.out_of.fullmatch(gap) and 1 <= first.value < second.value <= 10:
            both = share(first.value, second.value)
        elif self._vocabulary.parts_of.fullmatch(gap) and 1 <= second.value < first.value <= 10:
            both = share(second.value, first.value)
        return first.or_else(*both), second.or_else(*both)

    def _unit(self, start: int, end: int) -> Unit | None:
        if start < end and self._before(self._vocabulary.currency, start):
            return Unit.MONEY
        return next((unit for unit, pattern in self._vocabulary.units.items() if pattern.match(self._text, end)), None)

    def _is_year(self, figure: Figure) -> bool:
        return figure.unit in (None, Unit.TIME) and bool(YEAR.fullmatch(figure.text))

    def _before(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        return pattern.search(self._text, max(position - NEAR, 0), position)
