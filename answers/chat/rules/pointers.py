"""The entries of the latest list that a message points at."""

from answers.builtin.periods import number_of
from answers.builtin.wording import WORD, whole
from answers.chat.rules.wording import Words, caught
from jobs.terms.words import fold
from schemas.chat import Item

STEM = 5  # letters that "flooding" and "floods" share


def by_number(text: str, words: Words, listed: list[Item]) -> list[int]:
    """An ordinal points where it is said of an entry, or where the message is about nothing else."""
    last = listed[-1].number if listed else 1
    if not words.telling(words.without(text, "first_few", "last_few", "place", "more", "pointing", "reworking")):
        if found := words["first_few"].search(text):
            return list(range(1, number(caught(found), words) + 1))
        if found := words["last_few"].search(text):
            return list(range(max(1, last - number(caught(found), words) + 1), last + 1))
        places = [found[0] for found in words["place"].finditer(text)]
    else:
        places = [place[0] for found in words["entry"].finditer(text) for place in words["place"].finditer(found[0])]
    return list(dict.fromkeys(_place(place, words, last) for place in places))


def number(written: str, words: Words) -> int:
    return number_of(written, words.wording.lists["time"])


def _place(written: str, words: Words, last: int) -> int:
    if words.has("next_to_last", written):
        return max(1, last - 1)
    if words.has("last", written):
        return last
    if digits := "".join(filter(str.isdecimal, written)):
        return int(digits)
    forms = zip(words.data["ordinals"], words.wording.lists["time"]["numbers"], strict=True)
    return next(place for place, either in enumerate(forms, 1) if whole("|".join(either)).search(written))


def by_title(text: str, words: Words, listed: list[Item]) -> list[int]:
    """The entry whose title has the most of the words asked about, if that is more than half of them."""
    asked = [fold(word)[:STEM] for word in words.telling(words.without(text, "more", "pointing", "detail"))]
    shared = {item.number: sum(_is_in(stem, item.title) for stem in asked) for item in listed}
    best = max(shared, key=shared.__getitem__, default=0)
    enough = 1 if words.has("the_one", text) else len(asked) // 2 + 1
    return [best] if best and shared[best] >= enough else []


def _is_in(stem: str, title: str) -> bool:
    """A long stem may stand inside a compound, and so may any in Japanese."""
    is_telling = len(stem) >= STEM or not stem.isascii()
    return any(stem in word if is_telling else word.startswith(stem) for word in map(fold, WORD.findall(title)))
