"""Where a text names someone, and where it only uses the same word."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from jobs.privacy.index import Index, Spelling, Strength
from jobs.privacy.labels import MASK, Kind, Secret
from jobs.privacy.words import JAPANESE, LISTS, Words, base_form, fold
from jobs.terms.words import LONGEST_WORD, STOP_WORDS

GRAMMAR = STOP_WORDS | LISTS["grammar"]
HONORIFIC = re.compile(rf"\s?(?:{'|'.join(LISTS['honorifics'])})")
KATAKANA, HIRAGANA = re.compile("[ァ-ヺーｦ-ﾟ]"), re.compile("[ぁ-ゖ ]+")
ADDRESS_MARKS = ("/", "#", "=")
SHORTEST_HEAD, LONGEST_ABBREVIATION, SHORTEST_FIGURE = 3, 4, 3


def find_names(text: str, indexes: Sequence[Index]) -> Iterator[Secret]:
    """From left to right, the longest first."""
    words = Words(text)
    found: dict[tuple[int, str], Spelling] = {}
    for index in indexes:
        for place, keys, spelling in index.find(words.line):
            found[place, keys] = found.get((place, keys), spelling).joined(spelling)
    reached = 0
    for place, keys in sorted(found, key=lambda hit: (hit[0], -len(hit[1]))):
        if place < reached or not (mention := Mention(words, place, keys, found[place, keys])).is_name():
            continue
        reached = place + len(keys)
        yield mention.secret(indexes)


class Mention:
    """Words that spell a name. `rest` is what the last of them goes on with: a genitive s or a compound's head."""

    def __init__(self, words: Words, place: int, keys: str, spelling: Spelling) -> None:
        self.words, self.keys, self.spelling = words, keys, spelling
        self.first = bisect_left(words.places, place)
        self.last = self.first + keys.count(" ")
        word, ending = words.written[self.last], keys.rpartition(" ")[2]
        cut = len(word) if ending == words.keys[self.last] else _cut(word, len(ending))
        self.start, self.end = words.starts[self.first], words.starts[self.last] + cut
        self.written, self.rest = words.text[self.start : self.end], word[cut:].lower()

    def is_name(self) -> bool:
        if not self._hangs_together():
            return False
        if self.keys.replace(" ", "").isdigit():
            return len(self.keys) >= SHORTEST_FIGURE
        if JAPANESE.match(self.keys):
            return self._is_japanese_name()
        if self.rest not in ("", "s"):
            return self._begins_compound()
        if self.first < self.last:
            return True
        is_ordinary = len(self.written) < SHORTEST_HEAD or self.words.is_ordinary(self.written + self.rest)
        return not is_ordinary or self._is_used_as_name()

    def secret(self, indexes: Sequence[Index]) -> Secret:
        """It stands for the whole name where that is sure, and otherwise for what was written."""
        owner = self.spelling.owner
        if self._is_longer_name():
            end = self.end + len(self.rest)
            return Secret(self.start, end, Kind.NAME, self.words.text[self.start : end])
        if not owner or any(self.written in index.names for index in indexes) or self._may_be_another():
            return Secret(self.start, self.end, Kind.NAME, self.written)
        closing = owner[len(owner.rstrip('.)»"”')) :] if self.spelling.strength is Strength.WHOLE else ""
        end = self.end + len(closing) if self.words.text.startswith(closing, self.end) else self.end
        return Secret(self.start, end, Kind.NAME, owner)

    def _hangs_together(self) -> bool:
        for number in range(self.first, self.last):
            gap = self.words.gaps[number + 1]
            ends_sentence = ". " in gap and len(self.words.written[number]) > LONGEST_ABBREVIATION
            if MASK in gap or (self.spelling.strength < Strength.WHOLE and (ends_sentence or "。" in gap)):
                return False
        return True

    def _is_japanese_name(self) -> bool:
        text, strength = self.words.text, self.spelling.strength
        before, after = text[self.start - 1 : self.start], text[self.end : self.end + 1]
        if strength is Strength.WHOLE and len(self.written) > LONGEST_ABBREVIATION:
            return True
        if KATAKANA.match(self.written) and KATAKANA.match(before):
            return False
        if HONORIFIC.match(text, self.end) or len(self.written) == len(text):
            return True
        runs_on = KATAKANA.match(self.written[-1]) and KATAKANA.match(after)
        too_short = len(self.written) < (SHORTEST_HEAD if HIRAGANA.fullmatch(self.written) else 2)
        return strength > Strength.GUESS and not runs_on and not too_short

    def _begins_compound(self) -> bool:
        if len(self.rest) < SHORTEST_HEAD or not self._head():
            return False
        is_ordinary = self.words.is_ordinary
        return self.first < self.last or not (is_ordinary(self.written) or is_ordinary(self.written + self.rest))

    def _head(self) -> str | None:
        return base_form(self.rest, "sv") or base_form(self.rest.removeprefix("s"), "sv")

    def _is_used_as_name(self) -> bool:
        text, is_grammar = self.words.text, (self.written + self.rest).lower() in GRAMMAR
        is_telling = self.spelling.strength > Strength.WORD and not is_grammar and len(self.written) > 1
        if HONORIFIC.match(text, self.end):
            return True
        if self.written[0].isupper():
            return is_telling or (len(self.written) > 1 and not self.words.opens_sentence(self.first))
        is_careless_question = self.words.is_question and self.words.has_no_capitals
        return is_telling and (is_careless_question or self._follows_title())

    def _is_longer_name(self) -> bool:
        """Bergström and BergEk are someone else, while the head of Bergkoncernen is inflected."""
        return len(self.rest) > 1 and (
            self.words.text[self.end].isupper() or self._head() in (self.rest, self.rest[1:])
        )

    def _may_be_another(self) -> bool:
        words = self.words
        is_in_id = ":" in (words.gaps[self.first], words.gaps[self.last + 1])
        if is_in_id or words.gaps[self.first].endswith(ADDRESS_MARKS) or self.keys[0].isdigit():
            return True
        if self.first < self.last or JAPANESE.match(self.keys):
            return False
        has_other_surname = words.gaps[self.last + 1] in (" ", "-") and words.at(self.last + 1).istitle()
        has_other_first_name = words.gaps[self.first] in (" ", "-") and self._follows_name()
        may_be_a_word = words.opens_sentence(self.first) and words.is_ordinary(self.written) and not words.is_question
        return has_other_surname or has_other_first_name or may_be_a_word

    def _follows_name(self) -> bool:
        before = self.words.at(self.first - 1)
        if not before.istitle() or self._follows_title():
            return False
        return not (self.words.opens_sentence(self.first - 1) and self.words.is_ordinary(before))

    def _follows_title(self) -> bool:
        return self.words.at(self.first - 1).lower() in LISTS["titles"]


def _cut(word: str, letters: int) -> int:
    """Where in the word so many letters of its key end, their accents included."""
    return next((cut for cut in range(LONGEST_WORD) if len(fold(word[: cut + 1])) > letters), len(word))
