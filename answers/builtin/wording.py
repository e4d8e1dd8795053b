"""The words by which a question is read, and the phrases of an answer, in each language."""

import re
from functools import lru_cache
from typing import Any

from jobs.cleaning import language as detection
from jobs.terms.words import KANJI_AND_KANA, LETTER
from schemas.word_files import read_languages

LISTS = read_languages(__file__)
# Japanese has no spaces: a run of kanji or of katakana is a word, and hiragana is taken for grammar.
WORD = re.compile(rf"{LETTER}+(?:[-.,]\d+)*|[ァ-ヺー]+|[々一-鿿]+")
# Not between two letters. Each copy of LETTER is slow to compile, and slower if it must ignore case.
EDGE = rf"(?<!(?={LETTER}{{2}}).)"
SCRIPTS = {"ja": re.compile(f"[{KANJI_AND_KANA}]"), "ru": re.compile("(?i)[а-яё]")}


class Wording:
    def __init__(self, language: str) -> None:
        self.language = language
        self.lists: dict[str, Any] = LISTS[language]

    def say(self, phrase: str, **values: object) -> str:
        return str(self.lists["phrases"][phrase]).format(**values)

    def words(self, *lists: str) -> set[str]:
        return {word for name in lists for word in self.lists[name].split()}

    def telling(self, text: str, *also_empty: str) -> list[str]:
        """The words of a text that are not filler. An abbreviation such as IT or WHO is none."""
        empty, is_shouted = self.words("filler", *also_empty), text.isupper() and " " in text.strip()
        words = dict.fromkeys(WORD.findall(text))
        return [word for word in words if word.lower() not in empty or (word[1:].isupper() and not is_shouted)]


def wording_for(language: str) -> Wording:
    return Wording(language if language in LISTS else "en")


def language_of(question: str) -> str:
    """One of those that answers are written in. Names mislead a detector, so grammatical words are asked first."""
    words = WORD.findall(question.lower())
    votes = {code: sum(map(Wording(code).words("filler").__contains__, words)) for code in LISTS}
    votes |= {code: len(script.findall(question)) for code, script in SCRIPTS.items()}
    first, second, *_ = sorted(votes, key=votes.__getitem__, reverse=True)
    return first if votes[first] > votes[second] else wording_for(detection.language_of(None, question)).language


@lru_cache(maxsize=2000)
def whole(pattern: str) -> re.Pattern[str]:
    """Matches in any case, and never in a part of a spaced word."""
    return re.compile(rf"{EDGE}(?i:{pattern}){EDGE}")
