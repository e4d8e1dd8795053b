"""The sentences of some articles that say most about a keyword."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jobs.summary.report import LISTS, find_report
from jobs.summary.selection import bounded
from jobs.summary.sentences import FULL_STOP, QUOTATION
from jobs.terms.words import WORD, Language, inflected_keys, key, pairs
from schemas.keywords import Article, Citation
from schemas.results import Span, fingerprint
from schemas.word_files import read_toml

CUES = read_toml(__file__, "cues.toml")
RECIPE = fingerprint("evidence", 1, CUES, LISTS)

AFTER = {re.compile("|".join(CUES["defined_after"])): 4.0, re.compile("|".join(CUES["described_after"])): 1.8}
BEFORE = {re.compile("|".join(CUES["defined_before"])): 4.0, re.compile("|".join(CUES["described_before"])): 1.8}
LEANING = re.compile(
    r"(?:He|She|They|It|This|That|But|And|I|We|Han|Hon|Det|Detta|Men|Och|Jag|Vi)\b|これ|それ|しかし|また|一方"
)
LOOK_BACK = 40
SUBJECT, FIRST_MENTION, LEAD, TITLED = 1.4, 1.3, 1.3, 1.3
UNFINISHED, QUOTED, LEANS, SURNAME_ONLY, UNNAMED = 0.3, 0.6, 0.6, 0.7, 0.2
FULL_BYTES, LONG_BYTES = 70, 280
SAME_ARTICLE, SAME_SITE, SAME_WORDS = 0.3, 0.85, 0.6
SENTENCES_OF_EACH = 4


@dataclass(frozen=True, eq=False)
class Evidence:
    article: Article
    span: Span
    score: float

    @property
    def text(self) -> str:
        return self.span.of(self.article.text)

    def citation(self) -> Citation:
        a = self.article
        return Citation(a.document_id, a.title, a.url, a.published_on, *self.span, self.text)


def gather(keyword: str, articles: Sequence[Article], most: int) -> list[Evidence]:
    """The best first, with the score that is left when those before it have been said. Other sources are preferred."""
    mention = Mention(keyword)
    found = [best for article in articles for best in _best_of(article, mention)]
    words = {one: set(pairs(one.text) or WORD.findall(one.text.lower())) for one in found}
    chosen: list[Evidence] = []
    cited = Counter[str]()

    def worth(one: Evidence) -> float:
        return one.score * SAME_ARTICLE ** cited[one.article.document_id] * SAME_SITE ** cited[_site(one.article)]

    while found and len(chosen) < most:
        best = max(found, key=worth)
        chosen.append(Evidence(best.article, best.span, worth(best)))
        cited.update((best.article.document_id, _site(best.article)))
        found = [one for one in found if not _repeats(words[one], words[best])]
    return chosen


class Mention:
    """Finds a keyword in any of its forms, as the text index does."""

    def __init__(self, keyword: str) -> None:
        self._phrase = [inflected_keys(word) for word in WORD.findall(keyword)]
        self.has_surname = " " in keyword and keyword.istitle()

    def find(self, sentence: str, language: str, surname: bool = False) -> Span | None:
        phrase, words = self._phrase[-1:] if surname else self._phrase, list(WORD.finditer(sentence))
        rules = Language.of(language)
        keys = [key(rules, word[0]) for word in words]
        for start in range(len(keys) - len(phrase) + 1 if phrase else 0):
            if keys[start] in phrase[0] and all(keys[start + n] in forms for n, forms in enumerate(phrase)):
                return Span(words[start].start(), words[start + len(phrase) - 1].end())
        return None


def _best_of(article: Article, mention: Mention) -> list[Evidence]:
    """Where only the title has the keyword, the lead is what the article says of it."""
    titled = TITLED if mention.find(article.title or "", article.language) else 1
    report = [bounded(span, article.text) for span in find_report(article.text)]
    found: list[Evidence] = []
    for position, span in enumerate(report):
        sentence = span.of(article.text)
        whole = mention.find(sentence, article.language)
        if at := whole or (mention.has_surname and mention.find(sentence, article.language, surname=True)):
            place = (1 if found else FIRST_MENTION) * (1 if position else LEAD) * (1 if whole else SURNAME_ONLY)
            found.append(Evidence(article, span, titled * place * _role(sentence, at) * math.prod(_manner(sentence))))
    lead = report[0] if report else bounded(Span(0, len(article.text)), article.text)
    return sorted(found, key=lambda one: -one.score)[:SENTENCES_OF_EACH] or [Evidence(article, lead, UNNAMED * titled)]


def _role(sentence: str, at: Span) -> float:
    cues = [factor for cue, factor in AFTER.items() if cue.match(sentence, at.end)]
    cues += [factor for cue, factor in BEFORE.items() if cue.search(sentence, max(0, at.start - LOOK_BACK), at.start)]
    is_subject = at.start <= len("The ")
    return max(cues, default=1) * (SUBJECT if is_subject else 1)


def _manner(sentence: str) -> Iterator[float]:
    size = len(sentence.encode())
    yield min(1, size / FULL_BYTES, LONG_BYTES / size) ** 0.5
    yield 1 if FULL_STOP.search(sentence[-2:]) else UNFINISHED
    yield QUOTED if QUOTATION.search(sentence) else 1
    yield LEANS if LEANING.match(sentence) else 1


def _repeats(words: set[str], other: set[str]) -> bool:
    return len(words & other) >= SAME_WORDS * len(words | other)


def _site(article: Article) -> str:
    return "".join((article.url or "").split("/")[2:3])
