"""The words of a text, and the keys under which all spellings and Russian cases of a word meet."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate

from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

from jobs.privacy.labels import MASK
from jobs.terms.words import KANJI_AND_KANA, LONGEST_WORD
from schemas.word_files import read_word_sets

LISTS = read_word_sets(__file__, "words.toml")
REMEMBERED_WORDS = 200_000
INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
LETTER = rf"[^\W\d_{KANJI_AND_KANA}ﾞﾟ]"
# Japanese has no spaces, so each of its characters is a word. An invisible space parts words only before a new capital.
WORD = re.compile(
    rf"({LETTER}+(?:[\u0300-\u036f]+{LETTER}*|[{INVISIBLE}]+(?![A-ZÅÄÖА-Я][a-zåäöа-я]){LETTER}+)*"
    rf"|\d+|[{KANJI_AND_KANA}㈱㈲][ﾞﾟ\u3099\u309a]?)"
)
JAPANESE, RUSSIAN = re.compile(f"[{KANJI_AND_KANA}]"), re.compile("[а-яА-ЯёЁ]")
UNSEEN, ACCENT = re.compile(f"[{INVISIBLE}]"), re.compile(r"[^\w\u3099\u309a]")
PLAIN_LETTERS = str.maketrans(dict(zip("øæłđðı髙﨑邊邉澤齋齊", "oalddi高崎辺辺沢斎斉", strict=True)))
# Read from the word's end. All endings go, since a name may itself end like a case: Максим, Максима, Максимом.
CASE_ENDINGS = re.compile(r"(?:ог[ое])?(?:[аеиоуыэюяь]|[мх](?=[аеиоыя]))*")
FLEETING_VOWEL = re.compile(r"(?<=ав)е(?=л$)|(?<=^л)[еь](?=в$)|(?<=...)[ео](?=[цк]$)")
SENTENCE_END = re.compile(r"[.!?\n•]")
SHORTEST_STEM = 2


def fold(word: str) -> str:
    return ACCENT.sub("", unicodedata.normalize("NFKD", word[:LONGEST_WORD]).casefold()).translate(PLAIN_LETTERS)


@lru_cache(REMEMBERED_WORDS)
def key(word: str) -> str:
    folded = fold(word)
    if not RUSSIAN.match(folded):
        return folded
    stem = CASE_ENDINGS.sub("", folded[::-1], count=1)[::-1]
    return FLEETING_VOWEL.sub("", folded[: max(len(stem), SHORTEST_STEM)])


@lru_cache(REMEMBERED_WORDS)
def phrase_key(phrase: str) -> str:
    return " ".join(map(key, WORD.findall(phrase)))


@lru_cache(REMEMBERED_WORDS)
def base_form(word: str, language: str) -> str | None:
    """None unless the dictionary has it as an ordinary word. Names stand there with their capital."""
    spelling = unicodedata.normalize("NFKC", UNSEEN.sub("", word[:LONGEST_WORD])).lower()
    lemma = LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(language).get(spelling)
    return lemma if lemma and lemma.islower() else None


class Words:
    """Word number n is `written[n]`, has `gaps[n]` before it, and its key follows the space at `line[places[n]]`."""

    def __init__(self, text: str) -> None:
        pieces = WORD.split(text)
        self.text, self.gaps, self.written = text, pieces[::2], pieces[1::2]
        self.starts = list(accumulate(map(len, pieces)))[::2]
        self.keys = list(map(key, self.written))
        self.line = f" {' '.join(self.keys)} "
        self.places = list(accumulate([len(each) + 1 for each in self.keys], initial=0))
        self._is_english = not LISTS["english"].isdisjoint(self.written)
        self.has_no_capitals = text.islower() and MASK not in text
        self.is_question = text.rstrip().endswith(("?", "？"))

    def at(self, number: int) -> str:
        return self.written[number] if 0 <= number < len(self.written) else ""

    def opens_sentence(self, number: int) -> bool:
        _, hidden, gap = self.gaps[number].rpartition(MASK)
        if not hidden and self.at(number - 1).lower() in LISTS["titles"]:
            return False
        return bool(SENTENCE_END.search(gap)) or not (number or hidden)

    def is_ordinary(self, word: str) -> bool:
        if RUSSIAN.match(word):
            return bool(base_form(word, "ru"))
        return bool(base_form(word, "sv") or (self._is_english and base_form(word, "en")))
