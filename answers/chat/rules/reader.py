"""What readers say of themselves: their name, and what they want more and less of."""

import re
from itertools import takewhile

from answers.chat.rules.wording import Words, bare, caught
from schemas.chat import LONGEST_NAME

MOST_TOPIC_WORDS = 5


def take_name(text: str, words: Words) -> tuple[str | None, str]:
    """The name, and the text without the introduction. A wrong name opens another's memory, so doubt gives none."""
    for form in ("named", "maybe_named"):
        for found in words[form].finditer(text):
            said = caught(found)
            parts = list(takewhile(lambda part: _may_be_name(part, words), said.split()))
            name = " ".join(parts)
            after = text[text.index(said, found.start()) + len(name) :] if found[0].endswith(said) else None
            if name and (form == "named" or _is_surely_name(parts, after or "", words)):
                rest = f"{text[: found.start()]}, {text[found.end() :] if after is None else after}"
                return (name.title() if name.islower() or name.isupper() else name)[:LONGEST_NAME], rest
    return None, text


def _may_be_name(word: str, words: Words) -> bool:
    if word.lower() in words.lists["names"]:
        return True
    return not (word.lower() in words.typical | words.lists["empty"] or words["no_name"].fullmatch(word))


def _is_surely_name(parts: list[str], after: str, words: Words) -> bool:
    """After "I'm", only a common name or one that is written as a name will do, and the clause must end there."""
    is_written_so = all(words["name_shape"].fullmatch(part) for part in parts)
    return (is_written_so or parts[0].lower() in words.lists["names"]) and bool(words["after_name"].match(after))


def take_tastes(text: str, words: Words) -> tuple[list[str], list[str], str]:
    """Likes, dislikes, and the text without them."""
    tastes: dict[bool, list[str]] = {True: [], False: []}
    for form, is_liked in (("dislikes", False), ("likes", True)):
        for found in words[form].finditer(text):
            said, *excepted = words["but_not"].split(caught(found), maxsplit=1)
            if topics := topics_in(said, words):
                tastes[is_liked] += topics
                tastes[False] += topics_in("".join(excepted), words)
                text = text.replace(found[0], ", ")
    return list(dict.fromkeys(tastes[True])), list(dict.fromkeys(tastes[False])), text


def topics_in(listed: str, words: Words) -> list[str]:
    """The entries of "football, space and the EU". One that points elsewhere, as "that idea" does, is no topic."""
    entries = [
        bare(words.without(entry, "around_topic")) for entry in re.split(words["joint"].pattern + "|[,、]", listed)
    ]
    return [
        entry
        for entry in entries
        if words.telling(entry) and len(entry.split()) <= MOST_TOPIC_WORDS and not words.has("no_topic", entry)
    ]
