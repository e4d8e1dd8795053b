"""What a line's wording says about its place: a title, an unfinished sentence, the start of a list."""

import re

from jobs.reading.markers import split_marker
from jobs.sentences import CLOSERS
from schemas.word_files import read_word_sets

WORDS = read_word_sets(__file__, "words.toml")
WORD = re.compile(r"[^\W\d_]+")
LONE_WORD = re.compile(r"\b[^\W\d_]++(?![-/]\w|- (?:och|og|eller) | krav\b)")  # "bör-krav" has no verb
CUT_FIGURE = re.compile(
    rf"[ap]\.m\.\n[A-Z]{{2,4}}\b|\b(?i:{'|'.join(map(re.escape, sorted(WORDS['before_figures'])))})\n\d"
)
FIGURE = re.compile(r"\d{4}-\d\d|\d[./]\d\d?[./]\d{4}|\d[ ,.]\d{3}\b|\d ?%|[:$€] ?\d")
LEADER = "...."  # to a page number in a table of contents, or a blank to fill in
MAX_TITLE_LENGTH = 100


def holds(kind: str, text: str) -> bool:
    return not WORDS[kind].isdisjoint(LONE_WORD.findall(text.lower()))


def ends_with(kind: str, text: str) -> bool:
    return "".join(text[-40:].lower().split()[-1:]) in WORDS[kind]


def last_mark(text: str) -> str:
    return text.rstrip(CLOSERS + "*_ ")[-1:]


def is_open(text: str) -> bool:
    return last_mark(text) not in ".!?:;。"


def could_be_title(text: str) -> bool:
    """Strict, since a requirement that passes for a heading is a requirement missed."""
    if len(text) > MAX_TITLE_LENGTH or text[:1].islower() or last_mark(text) in ".!?:;,。":
        return False
    subject, _, rest = text.partition(" ")
    if subject.lower() in WORDS["subjects"] and rest[:1].islower():
        return False
    return bool(WORD.search(text)) and not (holds("duties", text) or FIGURE.search(text) or LEADER in text)


def cuts_a_figure(before: str, line: str) -> bool:
    """As in "WCAG / 2.1 AA" and "5 p.m. / EDT", where the break looks like the end of a sentence or paragraph."""
    return bool(CUT_FIGURE.search(f"{before[-20:]}\n{line[:5]}")) and not could_be_title(split_marker(before)[1])


def continues(begun: str, before: str, line: str) -> bool:
    """Whether `line` goes on with the sentence in the line `before`, in a paragraph whose first line is `begun`."""
    if cuts_a_figure(before, line):
        return True
    if not is_open(before):
        return False
    if line[:1].islower():
        return not begun[:1].islower() or ends_with("joiners", before)
    return before[-1].islower() and ends_with("joiners", before)
