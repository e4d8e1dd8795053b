"""Where sentences start and end, in Swedish, English and Japanese."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from schemas.results import Span
from schemas.word_files import read_word_sets

WORDS = read_word_sets(__file__, "sentences.toml")
LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
OPENERS = "\"'“”‘’«»([「『（"
CLOSERS = "\"'”’«»)]」』）"
BULLETS = "•·▪●■◆○※・"
WRAPPED_WIDTHS = range(40, 121)
LOOK_AROUND = 24  # characters: more than any abbreviation, and what keeps the search linear
FIRST_KANA = "ぁ"

MARK = re.compile(rf"([.!?…。！？｡．{LINE_BREAKS}])(?:(?<=\S)[.!?…。！？｡．]*+[{re.escape(CLOSERS)}]*+)?(\s*+)")
BLANK_LINE = re.compile(rf"\u2029|(?>\r\n|[{LINE_BREAKS}])\s*?[{LINE_BREAKS}]")
LINE_BREAK = re.compile(f"[{LINE_BREAKS}]")
LIST_ITEM = re.compile(rf"[{BULLETS}]|(?:[-*]|\d{{1,2}}[.)]|[a-z]\))\s")
NEXT_WORD = re.compile(rf"[-–— {re.escape(OPENERS)}]*(\w+|.?)")
NUMBERING = re.compile(r"\s{0,8}\d{1,3}(?:\.\d{1,3}){0,5}")
DOTTED = re.compile(r"(?:[^\W\d]{1,3}\.)+[^\W\d]{1,4}")
QUOTED_IN_JAPANESE = re.compile("「[^「」\n]{0,200}」|『[^『』\n]{0,200}』|（[^（）\n]{0,200}）")
JAPANESE_STOPS = re.compile("[。！？｡!?]")


def find_sentences(text: str) -> list[Span]:
    """Every character but white space lies in exactly one sentence, and no sentence crosses a blank line."""
    return spans_between(text, [0, *_ends(_without_quoted_stops(text)), len(text)])


def spans_between(text: str, cuts: Iterable[int]) -> list[Span]:
    """From each cut to the next, without the white space at either end. A blank stretch is left out."""
    return [span for start, end in pairwise(cuts) if (span := trimmed(text, start, end))]


def trimmed(text: str, start: int, end: int) -> Span | None:
    words = text[start:end].lstrip()
    start = end - len(words)
    return Span(start, start + len(words.rstrip())) if words else None


def _without_quoted_stops(text: str) -> str:
    """A Japanese quotation belongs to the sentence around it. Offsets stay as they are."""
    return QUOTED_IN_JAPANESE.sub(lambda quotation: JAPANESE_STOPS.sub("、", quotation[0]), text)


def _ends(text: str) -> Iterator[int]:
    start = 0
    for mark in MARK.finditer(text):
        if _ends_sentence(text, start, mark):
            yield (start := mark.end())


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    stop, space = mark.groups()
    if BLANK_LINE.search(mark[0]):
        return True
    if stop in LINE_BREAKS:
        return _ends_line(text, mark)
    if LINE_BREAK.search(space) and LIST_ITEM.match(text, mark.end()):
        return True
    following = NEXT_WORD.findall(text[mark.end() : mark.end() + LOOK_AROUND])[0]
    if stop in "。！？｡．":
        return stop != "．" or not following[:1].isdigit()
    if not space:
        return stop in "!?" and following >= FIRST_KANA
    if following in ("§", ",") or (following.islower() and not LINE_BREAK.search(space)):
        return False
    return mark[0].rstrip() != "." or _is_full_stop(text, start, mark.start(), following)


def _ends_line(text: str, mark: re.Match[str]) -> bool:
    """A bare line break ends a heading, a list item or a paragraph, unless the text looks wrapped there."""
    line = LINE_BREAK.split(text[max(0, mark.start() - WRAPPED_WIDTHS.stop) : mark.start()])[-1]
    if len(line) == WRAPPED_WIDTHS.stop or line.endswith("」") or LIST_ITEM.match(text, mark.end()):
        return True
    goes_on = text[mark.end() : mark.end() + 1].islower() or line.endswith((",", "、"))
    return not goes_on and len(line) not in WRAPPED_WIDTHS


def _is_full_stop(text: str, start: int, position: int, following: str) -> bool:
    before = text[max(start, position - LOOK_AROUND) : position].split() or [""]
    word = before[-1].lstrip(OPENERS)
    if word.lower() in WORDS["closing"] and not _is_initial(word, before):
        return following[:1].isupper()
    if word.lower() in WORDS["leading"] or DOTTED.fullmatch(word) or _is_initial(word, before):
        return following in WORDS["starters"]
    return not NUMBERING.fullmatch(text, start, position)


def _is_initial(word: str, before: list[str]) -> bool:
    """A capital, or a letter in an abbreviation that is written with spaces (bl. a.)."""
    return len(word) == 1 and word.isalpha() and (word.isupper() or "".join(before[-2:-1]).endswith("."))
