"""Removes the clerk's notes, such as applause, from the record of a speech."""

import re
from collections.abc import Iterable

from jobs.cleaning.word import is_heading, letters

INTERPELLATIONS = ("Svar på interpellationer", "Svar på interpellation")
REACTION = r"\((?:Applåd|Skratt|Munterhet)[^()]{0,80}\)"
REACTION_WITHIN = re.compile(rf" ?{REACTION}")
NOTE = re.compile(
    rf"""{REACTION}\.?
    | \((?:Beslut\ (?:fattades|skulle)|forts\b)[^()]*\)\.?
    | \([^():]{{0,120}}(?:TALMANNEN|PRESIDENTEN|[A-ZÅÄÖÉ]{{2}}(?:\ i\ \w+)?\ \([A-Za-z-]{{1,4}}\)):\ .*\)\.?  # heckling
    | I\ (?:detta\ anförande|anförandet)\ instämde\ .*\((?:alla\ |båda\ |samtliga\ )?[A-Za-z-]{{1,4}}\)\.?
    | I\ detta\ anförande\ instämde\ [^.!?]*\.?
    | [^.!?,]{{1,120}}\ var\ härmed\ avslutade?\.?(?:\ \([^()]*\))?
    """,
    re.VERBOSE,
)


def spoken(paragraphs: list[str], headings: Iterable[str]) -> list[str]:
    """Without notes, and without the margin headings that stand bare among them."""
    known = set(map(letters, headings))
    words, closed = [], False
    for paragraph in paragraphs:
        if NOTE.fullmatch(paragraph):
            closed = closed or "var härmed avslutad" in paragraph
        elif not (is_heading(paragraph) and (closed or (len(paragraphs) > 1 and letters(paragraph) in known))):
            words.append(REACTION_WITHIN.sub("", paragraph).strip() if "(" in paragraph else paragraph)
    return words
