"""Leaves clean prose where a draft's citations were struck, or listed by the model itself."""

import re

from answers.guards.marks import CITING, GAP, MARK, WORDS

MARKS = f"{CITING}{GAP}"
LIST_HEADING = re.compile(
    rf"[\s#*_>-]*+(?:(?P<one>{WORDS['one_source']})(?!\w)|{WORDS['source_list']})[*_ ]*+(?:[:：](?P<rest>.*)|$)", re.I
)
LIST_ENTRY = re.compile(rf"\s*+(?:$|[-*•+|]|\d+[.)]|[{MARKS}])")
RUN = re.compile(rf"[{MARKS}](?:[ ,;、]*+[{MARKS}])*+")
POINTING_AT_GAP = re.compile(rf"(?:, )?\b(?:{WORDS['pointing']}):? {GAP},?", re.I)
EMPTY_AROUND = re.compile(rf"(\*\*|[`\"])([{MARKS}]++)\1")
GAP_IN_SENTENCE = re.compile(rf"(?!(?<=[.!?。]){GAP}\s){GAP}(?![.!?。]?(?:$|(?<=[.!?。])\s))(?P<after> ?)", re.M)
SPACES = re.compile(r"(?<=\S)[ \t]++")
EMPTY_LINE = re.compile(rf"^[ \t]*+(?:[-*•+] ?|\d+\. )?{GAP}\.?$|^[ \t]++$", re.M)


def without_source_list(text: str) -> str:
    """A line such as "Source: [1]" is no list, but the citation of what stands above it."""
    kept, in_list, is_first = list[str](), False, False
    for line in text.split("\n"):
        if heading := LIST_HEADING.match(line):
            rest = (heading["rest"] or "").strip("*_ ")
            in_list, is_first = True, not rest
            if heading["one"] and rest:
                in_list = False
                kept.append("".join(MARK.findall(rest)))
        elif in_list and (is_first or LIST_ENTRY.match(line)):
            is_first = is_first and not line.strip()
        else:
            kept += ["", line] if in_list else [line]
            in_list = False
    return "\n".join(kept)


def tidy(text: str) -> str:
    """A gap stays only at the end of a sentence, where nothing can join across it."""
    text = RUN.sub(_once_each, EMPTY_AROUND.sub(r"\2", SPACES.sub(" ", text)))
    text = GAP_IN_SENTENCE.sub(_closed, POINTING_AT_GAP.sub(GAP, text).replace(f" {GAP}", GAP))
    text = re.sub(r"(?<=\S)[ \t]++$", "", EMPTY_LINE.sub("", text), flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _once_each(run: re.Match[str]) -> str:
    return "".join(dict.fromkeys(MARK.findall(run[0]))) or GAP


def _closed(gap: re.Match[str]) -> str:
    before, after = gap.string[gap.start() - 1 : gap.start()], gap.string[gap.end() : gap.end() + 1]
    return " " if before.strip() and (gap["after"] or (before.isalnum() and after.isalnum())) else ""
