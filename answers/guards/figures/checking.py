"""Every figure of a claim against what that claim cites."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from operator import attrgetter

from answers.guards.claims import Claim
from answers.guards.figures.dating import Dating
from answers.guards.figures.facts import Facts, Place, facts_of
from answers.guards.figures.periods import Stated, ranges, read_periods
from answers.guards.figures.rows import Attribution, Found, Label
from answers.guards.figures.sources import counts_sources
from answers.guards.figures.units import COUNT, currency_of
from answers.guards.figures.words import NEAR, PATTERNS, precedes
from jobs.cleaning.language import SHORTEST_SURE, language_of
from jobs.numbers import LANGUAGES, Evidence, Figure, Unit, read_figures
from jobs.numbers.figure import ONE
from jobs.numbers.signs import signed_readings
from jobs.numbers.tokens import fold
from schemas.calls import Misstep, MisstepKind
from schemas.results import Span
from schemas.sources import Source

# Labels, periods and figures are compared with each other, so one sentence may have only so many.
MOST_FIGURES, LONGEST_CLAIM = 60, 3000
SMALLEST_FOREIGN = 12
WORD_BEFORE = re.compile(r"\b([A-Z]\w{1,30})(?:['’]s?)? \Z")
TOO_LONG = Misstep(MisstepKind.MALFORMED, "A sentence is too long, or has too many figures, to be checked. Split it.")


def figure_missteps(claim: Claim, language: str, question: str) -> list[Misstep]:
    if len(claim.text) > LONGEST_CLAIM:
        has_figures = any(read_figures(claim.text, one) for one in (language, *LANGUAGES))
        return [TOO_LONG] if has_figures or read_periods(claim.text) else []
    return list(dict.fromkeys(_Check(claim, language, question).missteps()))


class _Check:
    def __init__(self, claim: Claim, language: str, question: str) -> None:
        self._written = claim.text
        self._text = fold(self._written)
        self._language, self._question, self._sources = language, question, claim.sources
        self._introduced = claim.introduces
        self._tables = [facts_of(table) for table in claim.tables]
        self._figures = read_figures(self._written, language)
        self._read_in = [language]
        for other in sorted(set(LANGUAGES) - {language}):
            if foreign := self._spelt_out_in(other):
                self._figures = sorted([*self._figures, *foreign], key=attrgetter("span"))
                self._read_in.append(other)
        self._named = {facts: list(facts.labels.find(self._written)) for facts in self._tables}
        names = [span for named in self._named.values() for span, _ in named]
        self._figures = [figure for figure in self._figures if not any(_inside(figure.span, name) for name in names)]
        stated = read_periods(self._written, beside_table=bool(self._tables))
        stated = [one for one in stated if not any(map(one.span.overlaps, names)) and not self._ends_name(one, names)]
        self._periods = list(ranges([one for one in stated if not self._is_amount(one)], self._text))

    def missteps(self) -> Iterator[Misstep]:
        if self._tables and len(self._figures) + len(self._periods) > MOST_FIGURES:
            yield TOO_LONG
            return
        dating = Dating(self._text, self._periods, self._question)
        for stated in self._periods if self._tables else ():
            if not (dating.fits_a_table(stated, self._tables) or dating.fits_a_source(stated, self._sources)):
                words = stated.span.of(self._written)
                yield Misstep(MisstepKind.WRONG_PERIOD, f"The period {words} is not that of the table or of a row.")
        settled = [one.span for one in self._periods if self._tables or self._is_of_sources(one, dating)]
        settled += [Span(*place.span()) for place in PATTERNS["place_in_list"].finditer(self._text)]
        figures = [figure for figure in self._figures if not any(map(figure.span.overlaps, settled))]
        figures = [figure for figure in self._not_in_texts(figures) if not self._counts_rows(figure)]
        yield from self._against_tables([figure for figure in figures if not self._counts_sources(figure)])

    def _is_of_sources(self, stated: Stated, dating: Dating) -> bool:
        if self._introduced is None:
            return dating.fits_a_source(stated, self._sources)
        return dating.fits_a_heading(stated, self._introduced, datetime.now().astimezone().date())

    def _counts_sources(self, figure: Figure) -> bool:
        return any(counts_sources(figure, self._text, cited) for cited in (self._sources, self._introduced) if cited)

    def _ends_name(self, stated: Stated, labels: list[Span]) -> bool:
        """The March of "Women's March" is no month, if the question or what is cited has that name."""
        start, end = stated.span
        before = WORD_BEFORE.search(self._written, max(start - NEAR, 0), start)
        if not before or not PATTERNS["also_a_name"].fullmatch(self._written, start, end):
            return False
        if PATTERNS["before_month"].fullmatch(before[1].lower()) or any(map(Span(*before.span()).overlaps, labels)):
            return False
        filters = (str(value) for facts in self._tables for value in facts.table.filters.values())
        texts = (self._question, *filters, *map(_all_of, self._sources))
        return any(self._text[before.start() : end] in fold(text) for text in texts)

    def _spelt_out_in(self, language: str) -> list[Figure]:
        """A writer may change language. Small numbers are words or names elsewhere (sex, NIO), and need a sure sign."""
        figures = [
            figure
            for figure in read_figures(self._written, language)
            if not any(figure.span.overlaps(known.span) for known in self._figures)
        ]
        if figures and len(self._written) >= SHORTEST_SURE and language_of(None, self._written) == language:
            return figures
        return [figure for figure in figures if abs(figure.value) >= SMALLEST_FOREIGN]

    def _against_tables(self, figures: list[Figure]) -> Iterator[Misstep]:
        held: set[Figure] = set()
        placed: set[Figure] = set()
        for facts in self._tables:
            found = [Found(figure, places) for figure in figures if (places := frozenset(self._places(figure, facts)))]
            misplaced = set(Attribution(self._written, self._text, facts, list(self._labels(facts)), found).misplaced())
            held |= {one.figure for one in found}
            placed |= {one.figure for one in found} - misplaced
        absent = "is not in what its sentence cites" if self._sources or self._tables else "has no citation"
        for figure in figures:
            if figure not in held:
                yield Misstep(MisstepKind.INVENTED_FIGURE, f"The figure {figure.text} {absent}.")
            elif figure not in placed:
                yield Misstep(MisstepKind.WRONG_ROW, f"The figure {figure.text} is of another row or column.")

    def _places(self, figure: Figure, facts: Facts) -> Iterator[Place]:
        currency = currency_of(figure, self._text)
        for reading in signed_readings(figure, self._text, self._language):
            for column, amounts in facts.amounts.items():
                if amounts.measure.fits(reading.unit, currency):
                    rows = amounts.rows_of(reading, amounts.measure.scale)
                    if not rows and self._copies_cell(figure, facts.table.columns[column].unit):
                        rows = amounts.rows_of(reading, ONE)
                    yield from (Place(row, column) for row in rows)

    def _copies_cell(self, figure: Figure, unit: str | None) -> bool:
        """A number as the cell has it, with the column's own unit after it or in a table of the writer's."""
        after = self._text[figure.span.end :].lstrip()
        in_table = "|" in self._text and after[:1] in ("|", "")
        return figure.text[-1].isdigit() and (in_table or bool(unit and after.startswith(fold(unit))))

    def _labels(self, facts: Facts) -> Iterator[Label]:
        for span, meanings in self._named[facts]:
            for column in {meaning.column for meaning in meanings}:
                rows = frozenset(row for one in meanings if one.column == column for row in one.rows)
                yield Label(span, column, rows)
        for span, period, _ in self._periods:
            for column, dated in facts.dated.items():
                rows = frozenset(row for one, rows in dated.items() if period.covers(one) for row in rows)
                if rows and len(rows) < len(facts.table.rows):
                    yield Label(span, column, rows)

    def _counts_rows(self, figure: Figure) -> bool:
        """All of a table's rows, or its "top three"."""
        if figure.unit not in COUNT.kinds or figure.precision != 1 or not self._tables:
            return False
        start, end = figure.span
        if precedes("before_top", self._text, start) or PATTERNS["after_top"].match(self._text, end):
            return any(0 < figure.value <= len(facts.table.rows) for facts in self._tables)
        counted = [facts for facts in self._tables if facts.counts_rows and figure.value == len(facts.table.rows)]
        if precedes("among", self._text, start):
            return bool(counted)
        # "North sold 2" is about a cell, however many rows there are.
        clause = max((found.end() for found in PATTERNS["clause_break"].finditer(self._text, 0, start)), default=0)
        return any(all(not clause <= span.start < start for span, _ in self._named[facts]) for facts in counted)

    def _not_in_texts(self, figures: list[Figure]) -> list[Figure]:
        texts = [*map(_all_of, self._sources), *("\n\n".join(facts.prose) for facts in self._tables)]
        for text in texts:
            if figures and text.strip():
                evidence = _evidence(text, self._language)
                missing = [one for language in self._read_in for one in evidence.unsupported(self._written, language)]
                figures = [figure for figure in figures if figure in missing]
        return figures

    def _is_amount(self, stated: Stated) -> bool:
        """The 2000 of "2000 kronor", or of a cell, is no year."""
        figure = next((figure for figure in self._figures if figure.span.overlaps(stated.span)), None)
        if not figure or not stated.span.of(self._text).isdecimal():
            return False
        if figure.unit not in (None, Unit.TIME) or figure.span != stated.span:
            return True
        in_cell = any(any(self._places(figure, facts)) for facts in self._tables)
        return in_cell and not Dating(self._text, [], "").fits_a_table(stated, self._tables)


def _all_of(source: Source) -> str:
    return "\n\n".join(filter(None, (source.text, source.title, source.speaker)))


@lru_cache(256)
def _evidence(text: str, language: str) -> Evidence:
    """A source is read in its own language, which need not be the answer's."""
    return Evidence(text, language_of(None, text) if len(text.strip()) >= SHORTEST_SURE else language)


def _inside(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
