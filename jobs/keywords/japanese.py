"""Names and terms in Japanese, whose words only a dictionary can tell apart."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from jobs.keywords.lexicon import TITLE_WEIGHT, lexicon_of

if TYPE_CHECKING:
    from sudachipy import Dictionary

KANA = re.compile("[ぁ-ゖァ-ヺ]")
KATAKANA, LATIN = re.compile("[ァ-ヺー]+(?:・[ァ-ヺー]+)*"), re.compile(r"[A-Z][A-Za-z0-9 ]*")
CHARACTERS_AT_ONCE = 2000  # the tokenizer refuses a long input
CHARACTERS_FOR_EACH_MENTION = 500
RARE_LENGTH, LONGEST_WORD = 4, 60


class Sort(Enum):
    PERSON = auto()
    NAME = auto()
    NOUN = auto()
    ACTION = auto()  # a noun that can be a verb or an adjective, such as 発表
    SUFFIX = auto()
    OTHER = auto()


class Token(NamedTuple):
    text: str
    sort: Sort


SORTS: dict[tuple[str, ...], Sort] = {
    ("名詞", "固有名詞", "人名"): Sort.PERSON,
    ("名詞", "固有名詞", "地名"): Sort.NAME,
    ("名詞", "固有名詞", "一般"): Sort.NAME,
    ("名詞", "普通名詞", "一般"): Sort.NOUN,
    ("名詞", "普通名詞", "サ変可能"): Sort.ACTION,
    ("名詞", "普通名詞", "形状詞可能"): Sort.ACTION,
    ("接尾辞", "名詞的", "一般"): Sort.SUFFIX,
}
PROPER, COMMON = (Sort.PERSON, Sort.NAME), (Sort.NOUN, Sort.ACTION)
END = Token("", Sort.OTHER)


def reads(language: str, text: str) -> bool:
    """Also an article that its feed has labelled wrongly. The dictionary knows many Chinese names and nouns too."""
    return language in ("ja", "zh") or 10 * len(KANA.findall(text, 0, 300)) > min(len(text), 300)


def find_names_and_terms(title: str, sentences: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
    lexicon, mentions, pairs = lexicon_of("ja"), Counter[Token](), Counter[tuple[Token, Token]]()
    for sentence, weight in ((title, TITLE_WEIGHT), ("\n".join(sentences), 1)):
        for word, following in pairwise([*_words(_tokens(sentence)), END]):
            is_verb = word.sort is Sort.ACTION and lexicon.pattern("does").fullmatch(following.text)
            if word.sort in PROPER + COMMON and not is_verb and not lexicon.pattern("vague").fullmatch(word.text):
                mentions[word] += weight
                if word.sort in COMMON and following.sort in COMMON:
                    pairs[word, following] += 1
    _join_compounds(mentions, pairs)
    bar = 2 + sum(map(len, sentences)) // CHARACTERS_FOR_EACH_MENTION
    names, terms = Counter[str](), Counter[str]()
    for word, count in _with_whole_names(+mentions).items():
        if word.sort in PROPER:
            names[word.text] += count
        elif (weight := count + (word.sort is Sort.NOUN) + (len(word.text) >= RARE_LENGTH)) >= bar:
            terms[word.text] = weight
    return names, terms


@cache
def _dictionary() -> "Dictionary":
    """Opened on first use. It is mapped into memory, so a machine's workers share it."""
    from sudachipy import Dictionary

    return Dictionary(dict="core")


def _tokens(text: str) -> Iterator[Token]:
    tokenizer = _dictionary().tokenizer(fields={"pos"})  # one is not safe to share between threads
    for piece in re.findall(rf"(?s).{{1,{CHARACTERS_AT_ONCE}}}(?:\n|$)|.{{{CHARACTERS_AT_ONCE}}}", text):
        for morpheme in tokenizer.tokenize(piece):
            text, sort = morpheme.surface(), SORTS.get(morpheme.part_of_speech()[:3], Sort.OTHER)
            is_noise = morpheme.is_oov() and not (KATAKANA.fullmatch(text) or text.isascii())
            yield Token(text, Sort.OTHER if is_noise else sort)


def _words(tokens: Iterable[Token]) -> list[Token]:
    """Joins what the dictionary has in parts, such as 植田 and 和男, or 架空 and 銀行."""
    words = [END, END]
    for token in tokens:
        if token.sort is Sort.OTHER or max(len(word.text) for word in words[-2:]) > LONGEST_WORD:
            words.append(token)
        elif (script := {"・": KATAKANA, " ": LATIN}.get(words[-1].text)) and all(
            script.fullmatch(word.text) for word in (words[-2], token)
        ):
            words[-2:] = [Token(words[-2].text + words[-1].text + token.text, Sort.PERSON)]
        elif lexicon_of("ja").pattern("institution").fullmatch(token.text) and words[-1].sort in PROPER + COMMON:
            start = -2 if words[-1].sort in COMMON and words[-2].sort in (Sort.NAME, *COMMON) else -1
            words[start:] = [Token("".join(word.text for word in (*words[start:], token)), Sort.NAME)]
        elif sort := _sort_together(words[-1], token):
            words[-1] = Token(words[-1].text + token.text, sort)
        else:
            words.append(token._replace(sort=Sort.NAME) if LATIN.fullmatch(token.text) else token)
    return words


def _sort_together(first: Token, second: Token) -> Sort | None:
    if first.sort not in PROPER + COMMON:
        return None
    if first.sort is second.sort is Sort.PERSON:
        return Sort.PERSON
    if lexicon_of("ja").pattern("honorific").fullmatch(second.text):
        return None
    if KATAKANA.fullmatch(first.text) and KATAKANA.fullmatch(second.text):
        return Sort.NAME if first.sort in PROPER else Sort.NOUN
    return Sort.NOUN if second.sort is Sort.SUFFIX and first.sort in COMMON else None


def _join_compounds(mentions: Counter[Token], pairs: Counter[tuple[Token, Token]]) -> None:
    """Two nouns that recur together are one term, which takes those mentions from both."""
    for pair, count in pairs.items():
        if count > 1 and all(word in mentions for word in pair):
            shared = min(mentions[word] for word in pair)
            mentions[Token(pair[0].text + pair[1].text, Sort.NOUN)] += shared
            mentions.subtract(dict.fromkeys(pair, shared))


def _with_whole_names(mentions: Counter[Token]) -> Counter[Token]:
    """A family name stands first in a Japanese name and last in a foreign one."""
    whole: dict[str, Token] = {}
    for person in sorted((word for word in mentions if word.sort is Sort.PERSON), key=lambda word: -len(word.text)):
        _, dot, last = person.text.rpartition("・")
        for family in [last] if dot else [person.text[:2], person.text[:3]]:
            whole.setdefault(family, person)
    joined = Counter[Token]()
    for word, count in mentions.items():
        joined[whole.get(word.text, word)] += count
    return joined
