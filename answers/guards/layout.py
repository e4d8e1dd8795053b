"""Splits a marked draft into sentences, list items and table rows, and finds which marks cover each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from more_itertools import split_when

from answers.guards.marks import CITING, GAP, MARK, MARK_OR_GAP
from jobs.grounding import QUOTATION
from jobs.sentences import find_sentences

LINE = re.compile(rf"^.*\S.*(?:\n+[{CITING}]+\.?$)*", re.M)  # marks on a line of their own belong to the one above
OPENING = re.compile(r"\s*(?:(?P<heading>#+ )|(?P<quote>> ?)|(?P<bullet>[-*•+] )|(?P<row>\|))?")
NUMBERING = re.compile(
    r"(?:\*\*)?[(（]?(\d{1,2})(?:\*\*)?(?:[.):](?:\*\*)?(?: |(?=[\u3000-\u9fff]))|[．）、：](?!\d)(?:\*\*)?\s?)"
)
MARKS_AFTER_WORD = re.compile(rf" ?[{CITING}{GAP}]++(?!\w)")
STOP_INSIDE = re.compile(r"[.!?…](?=.{2})")


@dataclass
class Sentence:
    """`marks` cover it. It `rests_on_them` if they are its own or follow it in its paragraph."""

    start: int
    end: int
    words: str
    marks: str
    rests_on_them: bool
    lost_its_citation: bool
    introduces: bool = False


@dataclass
class Line:
    kind: str | None
    sentences: list[Sentence]
    after_blank: bool

    @property
    def marks(self) -> str:
        return "".join(sentence.marks for sentence in self.sentences)


def sentences_of(text: str) -> list[Sentence]:
    lines = list(_lines(text))
    first_cited = next((place for place, line in enumerate(lines) if line.marks), 1)
    for place, line in enumerate(lines):
        if _introduces(line, is_opening=place < first_cited):
            for sentence in line.sentences:
                sentence.introduces = True
    for block in split_when(lines, _starts_block):
        _cover_block(block)
    return [sentence for line in lines for sentence in line.sentences]


def _lines(text: str) -> Iterator[Line]:
    """A list's number is no figure, so long as it is 1 or the list has its neighbour."""
    openings = {line: opening for line in LINE.finditer(text) if (opening := OPENING.match(text, *line.span()))}
    numberings = {line: found for line, opening in openings.items() if (found := NUMBERING.match(text, opening.end()))}
    numbers = {int(numbering[1]) for numbering in numberings.values()}
    listed = {1} | {number + step for number in numbers for step in (-1, 1)}
    for line, opening in openings.items():
        kind, start = opening.lastgroup, opening.end()
        if (numbering := numberings.get(line)) and int(numbering[1]) in listed:
            kind, start = kind or "bullet", numbering.end()
        sentences = list(_sentences(text[start : line.end()], start, kind))
        _cover_paragraph(sentences)
        yield Line(kind, sentences, text.endswith("\n\n", 0, line.start()))


def _sentences(line: str, offset: int, kind: str | None) -> Iterator[Sentence]:
    """A sentence reaches to the next, and so holds the marks after its full stop."""
    masked = QUOTATION.sub(lambda quotation: STOP_INSIDE.sub(",", quotation[0]), MARK_OR_GAP.sub(" ", line))
    starts = [] if kind in ("row", "quote") else [span.start for span in find_sentences(masked)[1:]]
    for start, end in zip([0, *starts], [*starts, len(line)], strict=True):
        written = line[start:end].rstrip(" |")
        words, marks = _words(line[start:end], kind), "".join(MARK.findall(written))
        yield Sentence(offset + start, offset + start + len(written), words, marks, bool(marks), GAP in written)


def _words(written: str, kind: str | None) -> str:
    """A block quote is a quotation, and a number that opens a sentence here is no list's."""
    words = " ".join(MARK_OR_GAP.sub(" ", MARKS_AFTER_WORD.sub("", written)).replace("**", "").split())
    if kind == "quote" and not QUOTATION.search(words):
        return f"“{words}”"
    return re.sub(r"^\d+(?=[.)](?!\d))", r"\g<0> ", words)


def _introduces(line: Line, is_opening: bool) -> bool:
    """A heading or a lead-in. Only a line before the first citation can be one and still end in a full stop."""
    is_statement = line.sentences[-1].words.endswith((".", "。", "!", "！"))
    return not line.marks and line.kind in (None, "heading") and (is_opening or not is_statement)


def _cover_paragraph(sentences: list[Sentence]) -> None:
    """An uncited sentence takes the next marks and the paragraph's last. After those, it goes on from them."""
    last = next((sentence.marks for sentence in reversed(sentences) if sentence.marks), "")
    following = ""
    for sentence in reversed(sentences):
        if sentence.marks:
            following = sentence.marks
        else:
            sentence.marks, sentence.rests_on_them = following + last, bool(following)


def _starts_block(above: Line, line: Line) -> bool:
    """A list or table stays with its lead-in, a table with its caption, and a heading with what it heads."""
    if line.kind == "heading":
        return True
    return line.after_blank and not line.kind and above.kind not in ("heading", "row")


def _cover_block(block: list[Line]) -> None:
    """A lead-in sums up its items, and an item falls under the lines that frame it."""
    everything = "".join(dict.fromkeys("".join(line.marks for line in block)))
    first_item = next((line for line in block if line.kind in ("bullet", "row")), block[0])
    framing = [line for line in block if line.kind not in ("bullet", "row")] + [first_item, block[-1]]
    frame = "".join(dict.fromkeys("".join(line.marks for line in framing)))
    for line in block:
        if not line.marks:
            for sentence in line.sentences:
                sentence.marks = frame if line.kind in ("bullet", "row") else everything
