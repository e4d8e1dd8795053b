"""An answer's text as paragraphs, lists and footnotes. Offsets are kept throughout, since doubts are given by them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from schemas.answers import Answer, Outcome
from serving.console.pages import stretches

MOST_TITLES = 50

LINE = re.compile(
    r"^(?P<indent>[ \t]*+)(?:(?:\*\*)?(?P<number>[0-9]{1,3})[.)](?:\*\*)? +|(?P<bullet>[-*•+] +)|(?P<heading>#++ +)"
    r"|(?P<quote>> ?)|(?P<row>\|))?(?P<words>\S.*)",
    re.MULTILINE,
)
KINDS = ("number", "bullet", "heading", "quote", "row")
RULE = re.compile(r"[-*_|: ]{3,}")
CELL = re.compile(r"[^|\s][^|]*|(?<=\|) *(?=\|)")
NUMBER_IN_BOLD = re.compile(r"^\*\*([0-9]{1,3}[.)] )", re.MULTILINE)
EMPHASIS = re.compile(
    r"\*{2,3}(?P<strong>[^\s*].{0,400}?)\*{2,3}|`(?P<code>[^`]{1,200})`"
    r"|(?<![0-9A-Za-z*])\*(?P<em>[^\s*][^*]{0,400})(?<=\S)\*(?![0-9A-Za-z*])"
)
CREDIT = re.compile(r"(?<=\])(?P<small> ?[(（].{1,300}[)）])$")
AFTER_HEADLINE = re.compile(r"[.:。]| ?[(（\[]|$|(?<=[.!?…。！？])|(?<=[.!?。！？][\"”’」])")
FOOTNOTE = re.compile(r" ?\[(T?[0-9]{1,3}|\?)\]")


@dataclass(frozen=True)
class Run:
    """Words, or with a `footnote` the mark of one: a source's number, a table's such as T1, or a doubt's ?."""

    text: str
    style: str | None = None
    is_doubted: bool = False
    footnote: str | None = None


@dataclass(frozen=True)
class Entry:
    """A paragraph or a list's item, with its lines, or a table's row, with its cells."""

    kind: str
    number: int | None
    parts: list[list[Run]]


class Prose:
    def __init__(self, answer: Answer) -> None:
        """An answer that the server built has no Markdown: it quotes its sources, whose asterisks are their own."""
        self._styled = CREDIT if answer.outcome == Outcome.SERVER_BUILT else EMPHASIS
        self._titles = [source.title for source in answer.sources[:MOST_TITLES] if source.title]
        self._text = NUMBER_IN_BOLD.sub(r"\1**", answer.answer)
        self._doubted = [is_marked for piece, is_marked in stretches(self._text, answer.unsupported) for _ in piece]
        self.entries = self._entries()

    @property
    def blocks(self) -> list[tuple[str, list[Entry]]]:
        return [(kind, list(entries)) for kind, entries in groupby(self.entries, lambda entry: entry.kind)]

    def _entries(self) -> list[Entry]:
        entries: list[Entry] = []
        for line in LINE.finditer(self._text):
            kind = next((kind for kind in KINDS if line[kind]), "paragraph")
            if RULE.fullmatch(line["words"]):
                continue
            spans = [cell.span() for cell in CELL.finditer(self._text, *line.span("words"))] if kind == "row" else []
            parts = [list(self._runs(*span)) for span in spans or [line.span("words")]]
            if entries and self._continues(entries[-1], kind, line):
                entries[-1].parts.extend(parts)
            else:
                entries.append(Entry(kind, int(line["number"]) if line["number"] else None, parts))
        return entries

    def _continues(self, above: Entry, kind: str, line: re.Match[str]) -> bool:
        if above.kind == "number" and line["indent"] and kind in ("paragraph", "bullet"):
            return True
        is_adjacent = not self._text.endswith("\n\n", 0, line.start())
        return kind == "paragraph" and is_adjacent and above.kind not in ("heading", "row")

    def _runs(self, start: int, end: int) -> Iterator[Run]:
        headline = self._headline_end(start, end)
        yield from self._footnoted(start, headline, "strong")
        start = headline
        for match in self._styled.finditer(self._text, start, end):
            yield from self._footnoted(start, match.start(), None)
            yield from self._footnoted(*match.span(match.lastindex or 0), match.lastgroup)
            start = match.end()
        yield from self._footnoted(start, end, None)

    def _headline_end(self, start: int, end: int) -> int:
        """Where a source's title ends, if the line opens with one that does not run on as a sentence."""
        ends = (start + len(title) for title in self._titles if self._text.startswith(title, start, end))
        return max((at for at in ends if AFTER_HEADLINE.match(self._text, at, end)), default=start)

    def _footnoted(self, start: int, end: int, style: str | None) -> Iterator[Run]:
        for match in FOOTNOTE.finditer(self._text, start, end):
            yield from self._words(start, match.start(), style)
            yield Run(match[0], footnote=match[1])
            start = match.end()
        yield from self._words(start, end, style)

    def _words(self, start: int, end: int, style: str | None) -> Iterator[Run]:
        for is_doubted, places in groupby(range(start, end), self._doubted.__getitem__):
            yield Run("".join(self._text[place] for place in places), style, is_doubted)
