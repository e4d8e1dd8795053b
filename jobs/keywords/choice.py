"""An article's keywords: its weightiest names, and a few telling terms."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from jobs.keywords import japanese
from jobs.keywords.keys import key_of
from jobs.keywords.lexicon import lexicon_of
from jobs.keywords.names import find_names
from jobs.keywords.terms import find_terms
from schemas.keywords import READ_CHARACTERS, Keyword
from schemas.results import Document, Span


class Quota(NamedTuple):
    """What a teaser gets, and one more for so many bytes of text."""

    fewest: int
    most: int
    bytes_for_each: int

    def of(self, size: int) -> int:
        return min(self.most, self.fewest + size // self.bytes_for_each)


NAMES, TERMS = Quota(6, 12, 800), Quota(4, 6, 2000)
LONGEST_KEYWORD, LONGEST_TITLE = 60, 300
LINK = re.compile(r"(?:https?://|www\.|@)[!-~]+")


def find_keywords(document: Document, report: list[Span]) -> list[Keyword]:
    """The weightiest first. `report` are the sentences that are the article's own."""
    title = _plain((document.title or "")[:LONGEST_TITLE])
    sentences = [_plain(span.of(document.text)) for span in report if span.end <= READ_CHARACTERS]
    sentences = [sentence for sentence in sentences if sentence not in title]
    names, terms = names_and_terms(title, sentences, document.language)
    size = len("\n".join(sentences).encode())
    chosen = Counter(dict(_best(terms, TERMS.of(size))) | dict(_best(names, NAMES.of(size))))
    by_key: dict[str, str] = {}
    for keyword, _ in chosen.most_common():
        by_key.setdefault(key_of(keyword), keyword)
    return [Keyword(keyword, key) for key, keyword in by_key.items()]


def names_and_terms(title: str, sentences: list[str], language: str) -> tuple[Counter[str], Counter[str]]:
    text, lexicon = "\n".join(sentences), lexicon_of(language)
    if japanese.reads(language, title + text):
        return japanese.find_names_and_terms(title, sentences)
    names = find_names(title, text, lexicon)
    return names, find_terms(title, text, names, lexicon)


def _plain(text: str) -> str:
    return " ".join(LINK.sub("|", unicodedata.normalize("NFKC", text).replace("\xad", "")).split())


def _best(weights: Counter[str], count: int) -> list[tuple[str, int]]:
    """Among equals, the first in the article."""
    return [pair for pair in weights.most_common() if 1 < len(pair[0]) <= LONGEST_KEYWORD][:count]
