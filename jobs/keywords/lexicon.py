"""One language's word lists for keywords, together with the summary's stop words and dictionary."""

import re
from functools import cache, lru_cache

from jobs.summary.language import NEVER, REMEMBERED_WORDS, Word, language_of
from jobs.summary.language import WORD_LISTS as SUMMARY_LISTS
from schemas.word_files import language_code, read_languages

WORD_LISTS = read_languages(__file__)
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
    code = language_code(tag)
    return _load(code if code in WORD_LISTS else "")


_load = cache(Lexicon)
