"""What the word lists say about keywords in one language, on top of what the summary's say."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from jobs.summary.language import NEVER, REMEMBERED_WORDS, Word, language_of
from jobs.summary.language import WORD_LISTS as SUMMARY_LISTS

WORD_LISTS = {
    path.name.removesuffix(".toml"): tomllib.loads(path.read_text("utf-8"))
    for path in files("jobs.keywords").joinpath("words").iterdir()
    if path.name.endswith(".toml")
}
TITLE_WEIGHT = 3  # a mention in the title counts as this many in the text


class Lexicon:
    def __init__(self, code: str) -> None:
        lists, language = WORD_LISTS.get(code, {}), language_of(code)
        self._patterns = {name: re.compile(pattern) for name, pattern in lists.get("patterns", {}).items()}
        self._words = {name: frozenset(words.split()) for name, words in lists.get("words", {}).items()}
        self._language, self._grammar = language, lists.get("grammar", {})
        self.stop_words = frozenset(SUMMARY_LISTS.get(code, {}).get("words", {}).get("stop", "").split())
        self.has_dictionary = language.has_dictionary
        self.entry = lru_cache(REMEMBERED_WORDS)(language.entry)

    def pattern(self, name: str) -> re.Pattern[str]:
        return self._patterns.get(name, NEVER)

    def words(self, name: str) -> frozenset[str]:
        return self._words.get(name, frozenset())

    def word(self, form: str) -> Word:
        return self._language.word(form, False)

    def is_vague(self, word: Word) -> bool:
        return not self.words("vague").isdisjoint((word.lemma, word.written)) or self._language.is_broad(word.lemma)

    def takes(self, forms: str, lemma: str) -> bool:
        """Whether the dictionary has one of these forms of the word."""
        others = (re.sub(ending, new, lemma, count=1) for ending, new in self._grammar.get(forms, []))
        return any(form != lemma and self.entry(form) for form in others)


def lexicon_of(tag: str) -> Lexicon:
    code = tag.lower().partition("-")[0]
    return _load(code if code in WORD_LISTS else "")


_load = cache(Lexicon)
