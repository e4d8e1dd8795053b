"""Word lists, and the search for all their words in one pass over a text.

A list is words apart by spaces. `_` joins a phrase, and `*` at either end lets the word go on there. Of two entries
that overlap, the one that starts first and then the longer counts, so those under the label `neither` hide others:
"mervärdesskatt" hides "mervärde*". All languages' lists apply to every text, since packs mix languages.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from ahocorasick_rs import AhoCorasick, MatchKind

WORD = re.compile(r"[^\W_]+")
HIDING = "neither"
REMEMBERED_TEXTS = 1024


@lru_cache(REMEMBERED_TEXTS)
def spaced(text: str) -> str:
    """Its words in lower case, each with a space of its own on both sides."""
    return f" {'  '.join(WORD.findall(text.lower()))} "


class Lexicon:
    def __init__(self, lists: Mapping[str, str]) -> None:
        self._lists = lists
        self.labels = lru_cache(REMEMBERED_TEXTS)(self._labels)

    def find(self, text: str) -> list[str]:
        """The labels of each different entry in the text, in order."""
        automaton, labels = self._search
        entries = dict.fromkeys(automaton.find_matches_as_strings(spaced(text)))
        return [label for entry in entries for label in labels[entry]]

    def _labels(self, text: str) -> frozenset[str]:
        return frozenset(self.find(text))

    @cached_property
    def _search(self) -> tuple[AhoCorasick, dict[str, set[str]]]:
        labels: dict[str, set[str]] = defaultdict(set)
        for label, entries in self._lists.items():
            for entry in entries.split():
                labels[f" {entry} ".replace("_", "  ").replace(" *", "").replace("* ", "")] |= {label} - {HIDING}
        return AhoCorasick(list(labels), matchkind=MatchKind.LeftmostLongest), labels


@dataclass(frozen=True)
class WordFiles:
    """The word files of all languages, whose tables of the same name add up."""

    tables: dict[str, dict[str, Any]]

    def lists(self, name: str, joint: str = " ") -> dict[str, str]:
        parts = defaultdict(list)
        for table in self.tables.values():
            for label, words in table.get(name, {}).items():
                parts[label].append(words)
        return {label: joint.join(words) for label, words in parts.items()}

    def lexicon(self, name: str) -> Lexicon:
        return Lexicon(self.lists(name))

    def patterns(self, name: str) -> dict[str, str]:
        """For a table of regular expressions, which may break the line after a |."""
        return {label: f"(?:{pattern})".replace("|\n", "|") for label, pattern in self.lists(name, "|").items()}
