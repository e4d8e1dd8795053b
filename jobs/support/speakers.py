"""Checks that a sentence gives a view to the speaker or party of the speech that it cites."""

import re
from collections.abc import Sequence

from jobs.support.original import Original
from schemas.word_files import read_toml

WORDS = read_toml(__file__, "words.toml")
PARTIES = {code: re.compile(name) for code, name in WORDS["parties"].items()}
CODES = "|".join(PARTIES)
NAME = r"[A-ZÅÄÖÉ][\w-]{0,30}+(?: (?:af |von |de )?[A-ZÅÄÖÉ][\w-]{0,30}+){0,3}"
REPORTING = "".join(WORDS["reporting"].split())
ATTRIBUTION = re.compile(
    rf"(?:\b(?:[Aa]ccording to(?: the)?|[Ee]nligt) (?P<after>{NAME})(?: \((?P<after_party>{CODES})\))?"
    rf"|\b(?P<name>{NAME})(?: \((?P<party>{CODES})\))? (?:also )?(?:{REPORTING})\b(?: that\b| att\b)?)"
)
SUBJECT = re.compile(rf"(?P<name>{NAME})(?: \((?P<party>{CODES})\))? (?!(?:{WORDS['passive']})\b)")


def without_attribution(sentence: str, cited: Sequence[Original]) -> str:
    """Speakers do not say their own names, which would only draw the sentence towards the replies to them."""
    said = ATTRIBUTION.sub("", sentence, count=1)
    for original in cited:
        said = said.replace(f"{original.speaker} ({original.party})", "").replace(original.speaker, "")
    return said.strip(" ,")


def is_misattributed(sentence: str, cited: Sequence[Original], shown: Sequence[Original]) -> bool:
    """A speech may report what another party or an outsider says, but seldom stands for another speaker's words."""
    found = ATTRIBUTION.search(sentence) or SUBJECT.match(sentence)
    if not found or not all(original.speaker for original in cited):
        return False
    name, party = found["name"] or found["after"], found["party"] or found.groupdict().get("after_party")
    if any(_surname(original) in sentence for original in cited):
        return bool(party) and _is_speaker(name, cited) and all(one.party not in ("", party) for one in cited)
    if party or _is_speaker(name, shown):
        return True
    named = [code for code, pattern in PARTIES.items() if pattern.search(name)]
    return bool(named) and not any(_speaks_of(original, code) for original in cited for code in named)


def _surname(original: Original) -> str:
    return original.speaker.rpartition(" ")[2]


def _is_speaker(name: str, originals: Sequence[Original]) -> bool:
    """By the whole name or the surname alone, since two members can share one."""
    return any(name == _surname(one) or (one.speaker and name.endswith(one.speaker)) for one in originals)


def _speaks_of(original: Original, party: str) -> bool:
    return original.party in ("", party) or bool(PARTIES[party].search(original.text))
