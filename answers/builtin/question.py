"""Reads a question as a topic, and conditions on who spoke, where and when."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from answers.builtin.periods import Days, read_period
from answers.builtin.wording import WORD, Wording, whole
from jobs.terms.words import fold
from schemas.kinds import Kind

SHORTEST_PACK_WORD = 4
MOST_WORDS = 32


class Known(NamedTuple):
    """What the store has, among the kinds that the caller may see."""

    speakers: list[str]
    parties: list[str]
    packs: list[str]


@dataclass(frozen=True)
class Question:
    """`voices` are those whose words are asked for and who are no speakers: a source must at least name them."""

    language: str
    topic: str
    words: list[str]
    names: list[str] = field(default_factory=list)
    voices: list[str] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)
    parties: list[str] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    packs: list[str] = field(default_factory=list)
    days: Days | None = None

    @property
    def is_narrow(self) -> bool:
        return bool(self.speakers or self.parties or self.packs)


def readings(asked: str, wording: Wording, known: Known, today: date) -> Iterator[tuple[Question, list[str]]]:
    """Ever looser, each with the conditions given up. A pack never is: another's terms would pass for its own."""
    days, undated = read_period(asked, wording, today)
    question, given_up = _read(asked, wording, known), []
    if days and not question.packs and (days.since or today) <= today:
        question = replace(_read(undated, wording, known), days=days)
        yield question, []
        question, given_up = replace(question, days=None), [days.written(wording)]
    yield question, given_up
    if question.kinds and not question.packs:
        given_up = [*given_up, *map(wording.say, question.kinds)]
        yield (question := replace(question, kinds=[])), given_up
    if question.speakers or question.parties:
        yield replace(question, speakers=[], parties=[]), [*given_up, *question.speakers, *question.parties]


def _read(asked: str, wording: Wording, known: Known) -> Question:
    who, topic = _unframed(asked, wording)
    kinds = [Kind(kind) for kind, pattern in wording.lists["kinds"].items() if whole(pattern).search(asked)]
    packs, pack_words = named_packs(asked, known.packs, Kind.TENDER in kinds)
    for pattern in (*wording.lists["kinds"].values(), *pack_words):
        who, topic = whole(pattern).sub(" ", who), whole(pattern).sub(" ", topic)
    parties, who = named_parties(who, wording, known.parties)
    speakers, who = _speakers(who, wording, known.speakers)
    if topic.split() == asked.split():
        speakers, topic = full_names(topic, known.speakers)
    others = wording.telling(who, "anyone")
    voices = [word for word in others if not word.islower()]
    topic = " ".join([*others, *topic.split()]).strip(" ,.?!、。" if who or speakers or parties else " ,")
    words = wording.telling(topic)[:MOST_WORDS]
    names = [word for word in words if word[0].isupper() and not asked.startswith(word) and not _is_headline(asked)]
    kinds = [Kind.TENDER] if packs else kinds
    return Question(wording.language, topic, words, names, voices, speakers, parties, kinds, packs)


def _unframed(asked: str, wording: Wording) -> tuple[str, str]:
    """Of "what did X say about Y", X and Y."""
    who = ""
    for frame in wording.lists["frames"]:
        if found := whole(frame).search(asked):
            who, asked = who or found.groupdict().get("who", ""), asked.replace(found[0], " ")
    return who, asked


def _is_headline(asked: str) -> bool:
    """Where every word has a capital, none is a name for that."""
    return not any(word.islower() for word in WORD.findall(asked))


def named_parties(text: str, wording: Wording, known: list[str]) -> tuple[list[str], str]:
    """By name or code, and the text without them."""
    parties = []
    for party in known:
        code = rf"(?<!['’:])(?-i:{re.escape(party)})(?:['’:]s)?"
        text, count = whole(f"{wording.lists['parties'].get(party, code)}|{code}").subn(" ", text)
        if count:
            parties.append(party)
    return parties, text


def full_names(text: str, known: list[str]) -> tuple[list[str], str]:
    """The names of two words or more that stand whole in the text, and the text without them."""
    written = _folded(text)
    names = [name for name in known if len(parts := _folded(name, genitive=False)) > 1 and parts <= written]
    names = [name for name in names if not any(_folded(name) < _folded(other) for other in names)]
    parts = set().union(*(_folded(name, genitive=False) for name in names))
    return names, WORD.sub(lambda word: "" if _folded(word[0]) & parts else word[0], text)


def _speakers(who: str, wording: Wording, known: list[str]) -> tuple[list[str], str]:
    """A part of a name is enough where nothing else is said of the person: Bo Berg is not Ada Berg."""
    names, rest = full_names(who, known)
    if names:
        return names, " ".join(word for word in rest.split() if not word.islower())
    words = wording.telling(who, "anyone")
    parts = [_folded(word) for word in [word for word in words if not word.islower()] or words]
    names = [name for name in known if parts and all(part & _folded(name, genitive=False) for part in parts)]
    return names, "" if names else who


def named_packs(asked: str, known: list[str], is_of_tenders: bool) -> tuple[list[str], list[str]]:
    """Packs, and patterns for the words that name them. One word names a pack only in a question about tenders."""
    exact = {pack: r"[\W_]+".join(map(re.escape, WORD.findall(pack))) for pack in known if WORD.search(pack)}
    named = [pack for pack in exact if (is_of_tenders or not pack.isalpha()) and whole(exact[pack]).search(asked)]
    if named:
        named = [pack for pack in named if not any(pack != other and pack in other for other in named)]
        return named, [exact[pack] for pack in named]
    words = {word for word in _folded(asked) if is_of_tenders and len(word) >= SHORTEST_PACK_WORD and word.isalpha()}
    shared = {pack: words & _folded(pack, genitive=False) for pack in known}
    named = [pack for pack in known if shared[pack] and len(shared[pack]) == max(map(len, shared.values()))]
    return named, [f"{word}s?" for pack in named for word in shared[pack]]


def _folded(text: str, genitive: bool = True) -> set[str]:
    words = set(map(fold, WORD.findall(text)))
    return words | {word.removesuffix("s") for word in words if genitive and len(word) > 1}
