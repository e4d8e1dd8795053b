"""Joins tokens into numbers: "två och en halv miljon", "three point one four", "5億1万4千"."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from jobs.numbers.figure import ONE, share
from jobs.numbers.tokens import Token, find_tokens, last_place
from jobs.numbers.vocabulary import Kind, Vocabulary

COUNTS = (Kind.DIGITS, Kind.NUMBER, Kind.ARTICLE, Kind.ORDINAL, Kind.HALF)
SCALES = (Kind.SCALE, Kind.COUNTED_SCALE, Kind.LETTER_SCALE)
MOST_SPOKEN_DECIMALS = 20
HALF = Decimal("0.5")


class Term(NamedTuple):
    """One addend of a number, as "three hundred". `stop` is the index of the token after it."""

    value: Decimal
    precision: Decimal
    stop: int
    scale: Decimal = ONE


class Number(NamedTuple):
    value: Decimal
    precision: Decimal
    scale: Decimal
    tokens: list[Token]


class Grammar:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text = text
        self._vocabulary = vocabulary
        self._tokens = list(find_tokens(text, vocabulary))

    def numbers(self) -> Iterator[Number]:
        start = 0
        while start < len(self._tokens):
            if terms := self._terms(start, decimals=True):
                last = self._fraction(terms) or terms[-1]._replace(value=_total(terms))
                yield Number(last.value, last.precision, terms[0].scale, self._tokens[start : last.stop])
                start = last.stop
            else:
                start += 1

    def _terms(self, start: int, *, decimals: bool, scales: bool = True) -> list[Term]:
        """The longest number from this token on, and under a thousand without `scales`."""
        spelled = self._tokens[start].kind != Kind.DIGITS
        terms: list[Term] = []
        index = start
        while index == start or self._joined(index):
            token = self._tokens[index]
            if token.kind in SCALES and (scales or (token.kind == Kind.SCALE and token.value < 1000)):
                terms, goes_on = self._scaled(terms, index, spelled)
                if not goes_on:
                    break
            elif token.kind in COUNTS and self._adds(terms, index, spelled):
                terms.append(Term(token.value, token.precision, index + 1))
            elif token.kind == Kind.AND_A_HALF and terms and terms[-1].precision >= 1:
                terms.append(Term(terms[-1].scale * HALF, terms[-1].scale.scaleb(-1), index + 1))
            elif token.kind == Kind.POINT and decimals and (term := self._decimals(index, terms)):
                terms.append(term)
            elif not (token.kind == Kind.AND and terms and terms[-1].scale > 1 and terms[-1].stop == index):
                break
            index = max(index + 1, terms[-1].stop)
            if token.kind == Kind.ORDINAL:
                break
        return terms

    def _joined(self, index: int, *kinds: Kind) -> bool:
        """Whether this token follows straight on the one before, and is of one of the kinds, if any are given."""
        if index >= len(self._tokens) or (kinds and self._tokens[index].kind not in kinds):
            return False
        gap, kind = self._gap(index), self._tokens[index].kind
        if kind == Kind.LETTER_SCALE:
            start = self._tokens[index - 1].start
            priced = gap == " " and self._vocabulary.currency.search(self._text, max(start - 5, 0), start)
            return self._tokens[index - 1].kind == Kind.DIGITS and bool(not gap or priced)
        if kind in SCALES:
            is_wrapped = kind == Kind.COUNTED_SCALE and gap in ("\n", " \n", "\r\n")
            return is_wrapped or gap in ("", " ", "  ", "-", "** ", "* ")
        if gap == " " and self._vocabulary.unspaced:
            return self._tokens[index - 1].kind == Kind.COUNTED_SCALE and self._joined(index + 1, *SCALES)
        return gap in ("", " ") or (gap == "-" and kind != Kind.DIGITS and not self._vocabulary.unspaced)

    def _gap(self, index: int) -> str:
        return self._text[self._tokens[index - 1].end : self._tokens[index].start]

    def _adds(self, terms: list[Term], index: int, spelled: bool) -> bool:
        """The three of "twenty-three" adds to what came before; the year of "5 miljoner 2023" does not."""
        if not terms:
            return True
        token, last = self._tokens[index], terms[-1]
        apart, counts = bool(self._gap(index)), self._joined(index + 1, *SCALES)
        if apart and not counts and (not spelled or token.kind in (Kind.DIGITS, Kind.HALF)):
            return False
        if token.kind == Kind.ARTICLE and apart and not counts and self._text[token.end : token.end + 1] == " ":
            return False
        if last.scale > 1:
            return 0 < token.value < last.scale
        room = 10 if last.value < 100 else 100
        is_round = self._tokens[last.stop - 1].kind == Kind.NUMBER and last.value % room == 0
        return is_round and 0 < token.value < room <= last.value

    def _scaled(self, terms: list[Term], index: int, spelled: bool) -> tuple[list[Term], bool]:
        """The terms with the smaller ones multiplied, and True; or where the number ends, and False."""
        token = self._tokens[index]
        kept = [term for term in terms if term.scale >= token.value]
        counted = terms[len(kept) :]
        if not counted and token.kind != Kind.SCALE:
            return terms, False
        value = (_total(counted) if counted else ONE) * token.value
        if kept and not token.value <= value < kept[-1].scale:
            return kept, False
        # "Two hundred" and "two thousand" are how 200 and 2000 are said, so they are no rounder than those.
        said = spelled and token.kind == Kind.SCALE and token.value <= 1000
        last_digit = counted[-1].precision if counted else ONE
        precision = ONE if said and last_digit == 1 else last_digit * token.value
        return [*kept, Term(value, precision, index + 1, token.value)], True

    def _decimals(self, point: int, whole: list[Term]) -> Term | None:
        if whole and whole[-1].precision < 1:
            return None
        start = point + 1 + self._joined(point + 1, Kind.AND)
        terms = self._terms(start, decimals=False) if whole and self._joined(start, Kind.NUMBER) else []
        if (
            terms
            and self._joined(terms[-1].stop, Kind.PART, Kind.ORDINAL)
            and (part := self._tokens[terms[-1].stop].value) % 10 == 0
        ):
            return Term(_total(terms).scaleb(-part.adjusted()), ONE.scaleb(-part.adjusted()), terms[-1].stop + 1)
        digits, stop = self._spoken_digits(point + 1)
        if not digits or not (whole or stop > point + 2 or self._joined(stop, *SCALES)):
            return None
        return Term(value := Decimal("0." + digits), last_place(value), stop)

    def _spoken_digits(self, index: int) -> tuple[str, int]:
        """Decimals said one by one, or as numbers under a thousand."""
        digits = ""
        while len(digits) < MOST_SPOKEN_DECIMALS and self._joined(index):
            kind, value, start, end, precision = self._tokens[index]
            if precision != 1:
                break
            if kind == Kind.DECIMAL_ZERO:
                digits, index = digits + "0", index + 1
            elif kind == Kind.DIGITS and not self._gap(index):
                digits, index = digits + str(value).zfill(end - start), index + 1
            elif kind in (Kind.NUMBER, Kind.ARTICLE):
                terms = self._terms(index, decimals=False, scales=False)
                digits, index = digits + str(int(_total(terms))), terms[-1].stop
            else:
                break
        return digits, index

    def _fraction(self, terms: list[Term]) -> Term | None:
        count, stop = _total(terms), terms[-1].stop
        by_ordinal = count == 1 and self._vocabulary.ordinals_are_parts and self._joined(stop, Kind.ORDINAL)
        if (by_ordinal or self._joined(stop, Kind.PART)) and count < self._tokens[stop].value:
            value, precision, _ = share(count, self._tokens[stop].value)[0]
            return Term(value, precision, stop + 1)
        return None


def _total(terms: list[Term]) -> Decimal:
    return sum((term.value for term in terms), Decimal(0))
