"""Checks that a model's figures, quotations and links are in its source, and that it keeps the language."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from jobs.cleaning.language import reads_as
from jobs.numbers import Evidence
from schemas.calls import Misstep, MisstepKind

QUOTATION = re.compile(
    r"[\"“”„]([^\"“”„]+)[\"“”]|[«»]([^«»]+)[«»]|「([^「」]+)」|『([^『』]+)』"
    r"|(?<![\w.,])['‘’]((?:[^'‘’]|(?<=\w)['’](?=\w)){1,2000}?)['’](?!\w)"
)
OMISSION = re.compile(r"\.{3}|…|-{3}|- - -")
NEGATION = re.compile(r"\b(?:inte|icke|ej|aldrig|inge[nt]|inga|not|no|never|не|нет)\b|n['’]t\b|な い|ま せ ん")
LINK = re.compile(r"(?:\b[a-z]{2,10}://|\bwww\.|\b[\w.+-]{1,64}@(?=[\w-]+\.\w))[!#-&*-;=?-Z_a-z~]+", re.I | re.ASCII)
# Japanese has no spaces, so each of its characters counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
FOOTNOTE_MARK = re.compile(r"\[\d+\]")
LANGUAGES = {"sv": "Swedish", "en": "English", "ja": "Japanese", "ru": "Russian", "de": "German", "fi": "Finnish"}


class Wording:
    """A text, as quotations are sought in it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def says(self, quotation: str) -> bool:
        """Letter case and punctuation may differ, and an ellipsis may stand for words that negate nothing."""
        first, *rest = ("".join(_words(piece)) for piece in OMISSION.split(quotation))
        position = self._start_of(first) if first else 0
        for piece in (first, *rest):
            if position < 0 or (found := self._letters.find(piece, position)) < 0:
                return False
            if position and NEGATION.search(self._words_between(position, found)):
                return False
            position = found + len(piece)
        return True

    def _words_between(self, start: int, end: int) -> str:
        return "".join(" " * (at in self._word_starts) + self._letters[at] for at in range(start, end))

    def _start_of(self, piece: str) -> int:
        """Where it begins a word, so that "legal" is not found in "illegal"."""
        position = self._letters.find(piece)
        while position >= 0 and position not in self._word_starts:
            position = self._letters.find(piece, position + 1)
        return position

    @cached_property
    def _letters(self) -> str:
        return "".join(_words(self._text))

    @cached_property
    def _word_starts(self) -> set[int]:
        return set(accumulate(map(len, _words(self._text)), initial=0))


class Source:
    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language
        self._evidence, self._wording = Evidence(text, language), Wording(text)

    def missteps_in(self, claim: str) -> Iterator[Misstep]:
        for figure in self._evidence.unsupported(claim):
            yield Misstep(MisstepKind.INVENTED_FIGURE, f"The figure {figure.text[:80]} is not in the document.")
        for quotation in QUOTATION.finditer(claim):
            if not self._wording.says(quotation[0][1:-1]):
                detail = f"The quotation {quotation[0][:200]} is not in the document."
                yield Misstep(MisstepKind.INVENTED_QUOTATION, detail)
        for link in LINK.findall(claim):
            if not self._has_address(link):
                yield Misstep(MisstepKind.INVENTED_LINK, f"The address {link[:200]} is not in the document.")

    def language_missteps(self, prose: str, name: str) -> Iterator[Misstep]:
        """A document may be labelled wrongly or be mixed, so a reply in the language of its words is right too."""
        if not reads_as(prose, self._language, self._text):
            yield Misstep(MisstepKind.WRONG_LANGUAGE, f"The reply is not in {name}.")

    def _has_address(self, link: str) -> bool:
        """Whole, with or without its scheme."""
        bare = re.sub(r"^\w+://(www\.)?|^www\.", "", link.lower()).rstrip(".,;:!?/")
        return bool(re.search(rf"(?<![\w-]){re.escape(bare)}(?![\w-]|\.\w)", self._text.lower(), re.ASCII))


def language_name(code: str) -> str:
    return LANGUAGES.get(code, "the document's language")


def pointer_missteps(subject: str, pointers: Sequence[int], sentences: int) -> Iterator[Misstep]:
    if not pointers:
        yield Misstep(MisstepKind.INVENTED_POINTER, f"{subject} names no sentence.")
    for number in pointers:
        if not 1 <= number <= sentences:
            detail = f"There is no sentence {number}: they go from 1 to {sentences}."
            yield Misstep(MisstepKind.INVENTED_POINTER, detail)


def _words(text: str) -> list[str]:
    return WORD.findall(FOOTNOTE_MARK.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
