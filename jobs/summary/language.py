"""One language's word lists and dictionary, which give a word's base form and class, and a sentence's cues."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any, NamedTuple

from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

from schemas.word_files import language_code, read_languages

WORD_LISTS = read_languages(__file__)
NEVER = re.compile("(?!)")
REMEMBERED_WORDS = 50_000
LONGEST_WORD = 40
SHORTEST_HEAD = 4


class Role(Enum):
    NOUN = auto()
    NAME = auto()
    ADJECTIVE = auto()
    OTHER = auto()
    ROUTINE = auto()
    STOP = auto()


class Word(NamedTuple):
    written: str
    lemma: str
    role: Role


class Language:
    """With no word lists, every long word counts as a noun and no cue is ever found."""

    def __init__(self, lists: dict[str, Any]) -> None:
        self._grammar = lists.get("grammar", {} if lists else {"shortest_word": 6})
        self._patterns = {name: re.compile(pattern) for name, pattern in lists.get("patterns", {}).items()}
        self._cues = {cue: re.compile(f" (?:{'|'.join(phrases)}) ") for cue, phrases in lists.get("cues", {}).items()}
        self._listed = {word: name for name, words in lists.get("words", {}).items() for word in words.split()}
        self._parties: dict[str, str] = lists.get("parties", {})
        code = self._grammar.get("dictionary")
        self._lemmas: Mapping[str, str] = LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(code) if code else {}
        self.has_dictionary = bool(code)
        self._lemma = lru_cache(REMEMBERED_WORDS)(self._lemmas.get)  # the dictionary is decoded for each look
        self.word = lru_cache(REMEMBERED_WORDS)(self._read_word)
        self._takes = lru_cache(REMEMBERED_WORDS)(self._inflects_as)

    def pattern(self, name: str) -> re.Pattern[str]:
        return self._patterns.get(name, NEVER)

    def entry(self, written: str) -> str | None:
        """The dictionary's base form for exactly this spelling. Names stand there with their capital."""
        return self._lemma(written)

    def is_broad(self, lemma: str) -> bool:
        return self._listed.get(lemma.lower()) == "broad"

    def names_of(self, parties: Iterable[str]) -> set[str]:
        return {self._parties.get(party, party).lower() for party in parties}

    def cues(self, words: list[Word], own_parties: set[str]) -> list[str]:
        """The speaker's own party is read as "we", so that what it wants is a proposal and what others want is not."""
        we = self._grammar.get("we", "")
        line = " ".join([we if (form := word.written.lower()) in own_parties else form for word in words])
        line = f" START {line} END "
        return [cue for cue, phrases in self._cues.items() if phrases.search(line)]

    def _read_word(self, written: str, is_name: bool) -> Word:
        form = written.lower()
        sized = self._grammar.get("shortest_word", 2) <= len(form) <= LONGEST_WORD
        if self._listed.get(form) == "stop" or not sized or not form[0].isalpha():
            return Word(written, form, Role.STOP)
        lemma, role = self._look_up(form)
        lists = self._listed.get(form), self._listed.get(lemma), self._listed.get(form.removesuffix("s"))
        if "routine" in lists or self.pattern("routine").fullmatch(lemma):
            return Word(written, lemma, Role.ROUTINE)
        if "vague" in lists or self._listed.get(lemma) == "stop":
            return Word(written, lemma, Role.STOP)
        if role is not Role.ADJECTIVE and (is_name or written.isupper() or self._is_known_name(written)):
            return Word(written, self._name(written), Role.NAME)
        prefix = written[: written.find("-") + 1]  # "EU-domstolen" keeps its capitals
        return Word(written, prefix + lemma[len(prefix) :] if prefix.isupper() else lemma, role)

    def _is_known_name(self, written: str) -> bool:
        return written.istitle() and written in self._lemmas and written.lower() not in self._lemmas

    def _name(self, written: str) -> str:
        return written[:-1] if self._lemma(written) == written[:-1] else self.pattern("genitive").sub("", written)

    def _look_up(self, form: str) -> tuple[str, Role]:
        """A compound that the dictionary lacks inflects like its last part."""
        if not self._lemmas:
            return form, Role.OTHER if self.pattern("not_noun").fullmatch(form) else Role.NOUN
        for cut in (0, *range(2, len(form) - SHORTEST_HEAD + 1)):
            if head := self._lemma(form[cut:]):
                lemma, role = self._classify(form[cut:], head)
                return form[:cut] + lemma, role
        return form, Role.NOUN

    def _classify(self, form: str, lemma: str) -> tuple[str, Role]:
        """The dictionary has no word classes, but the other forms that a word takes give its class away."""
        if self._takes("adjective_forms", lemma) or self.pattern("adjective").fullmatch(lemma):
            return lemma, Role.ADJECTIVE
        is_verb = self._takes("verb_forms", lemma)
        # A noun may be listed under a word that it resembles: "underhållet" under "underhålla", "gräns" under "grän".
        base = self.pattern("noun_ending").sub("", form)
        resembles = (is_verb and lemma[:-1] in (base, base[:-1])) or form == lemma + "s"
        if resembles and base != lemma and self._takes("noun_forms", base):
            return base, Role.NOUN
        if is_verb and self.pattern("verb").fullmatch(form):
            return lemma, Role.ADJECTIVE if self.pattern("participle").fullmatch(form) else Role.OTHER
        is_noun = self.pattern("noun").fullmatch(lemma) or self._takes("noun_forms", lemma)
        return lemma, Role.NOUN if is_noun else Role.OTHER

    def _inflects_as(self, forms: str, lemma: str) -> bool:
        inflected = (re.sub(ending, new, lemma, count=1) for ending, new in self._grammar.get(forms, []))
        entries = lemma, self._lemma(lemma) or lemma
        return any(form != lemma and self._lemma(form) in entries for form in inflected)


def language_of(tag: str) -> Language:
    code = language_code(tag)
    return _load(code if code in WORD_LISTS else "")


@cache
def _load(code: str) -> Language:
    return Language(WORD_LISTS.get(code, {}))
