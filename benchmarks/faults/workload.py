"""Invented speeches, news and tender packs with their edits and deletions, in one portion for each fault."""

from dataclasses import dataclass
from random import Random

from schemas.events import Event

FEEDS = 3
EVENTS_IN_PORTION, ENTRIES_IN_PORTION, PORTIONS_PER_PACK = 7, 2, 2
AMENDED = "terms.md"

TOWNS = ("Alby", "Berga", "Cederby", "Dala", "Eke", "Fors", "Granö", "Holm", "Inge", "Järva", "Kulla", "Lund")
SWEDISH = ("broar", "skolor", "färjor", "bostäder", "bibliotek", "vindkraftverk", "vårdplatser", "cykelvägar")
ENGLISH = ("bridges", "schools", "ferries", "lamps", "benches", "pumps", "lifts", "kitchens")
SPOKEN = ("{town} behöver {count} nya {sv}.", "I {town} saknas {count} {sv}.", "Vi vill ge {town} {count} {sv} till.")
REPORTED = ("{town} will get {count} new {en}.", "The council of {town} has closed {count} {en}.")
STIPULATED = ("The supplier shall repair {count} {en} in {town}.", "{town} had {count} {en} in the old days.")


@dataclass(frozen=True)
class Portion:
    """Each entry is a feed's number, a name and a text. A pack is its name and all its files."""

    events: list[Event]
    entries: list[tuple[int, str, str]]
    pack: tuple[str, dict[str, str]] | None


class Workload:
    def __init__(self, seed: int, portions: int) -> None:
        self._random = Random(seed)
        self._texts: dict[tuple[str, str], str | None] = {}
        self._entries: list[tuple[int, str]] = []
        self._packs: dict[str, dict[str, str]] = {}
        self.portions = [self._portion(number) for number in range(portions)]

    @property
    def documents(self) -> int:
        """How many are to be visible in the end."""
        return sum(map(bool, self._texts.values())) + len(self._entries) + sum(map(len, self._packs.values()))

    def _portion(self, number: int) -> Portion:
        return Portion(
            [self._event() for _ in range(EVENTS_IN_PORTION)],
            [self._entry() for _ in range(ENTRIES_IN_PORTION)],
            None if number % PORTIONS_PER_PACK else self._pack(),
        )

    def _event(self) -> Event:
        """An edit or a deletion is of a recent document, which is likely to be under way. An edit may revive one."""
        fate = self._random.choices(("new", "edit", "deletion"), (7, 2, 1))[0] if self._texts else "new"
        if fate == "new":
            kind, name = self._random.choices(("speech", "article"), (6, 1))[0], str(len(self._texts))
        else:
            kind, name = self._random.choice(list(self._texts)[-20:])
        known = {"kind": kind, "source": "invented", "source_id": name}
        if fate == "deletion":
            self._texts[kind, name] = None
            return Event(**known, deleted=True)
        sentences = self._sentences(SPOKEN if kind == "speech" else REPORTED, self._random.choice((2, 3, 4, 16)))
        self._texts[kind, name] = text = " ".join(filter(None, [self._texts.get((kind, name)), *sentences]))
        return Event(**known, text=text, language="sv" if kind == "speech" else "en", published_at="2024-06-03T10:00Z")

    def _entry(self) -> tuple[int, str, str]:
        if not self._entries or self._random.random() < 0.75:
            self._entries.append((len(self._entries) % FEEDS, f"Invented news {len(self._entries)}"))
            feed, name = self._entries[-1]
        else:
            feed, name = self._random.choice(self._entries[-6:])
        return feed, name, " ".join(self._sentences(REPORTED, 3))

    def _pack(self) -> tuple[str, dict[str, str]]:
        """Every other one is an amendment of the last, which changes one file and withdraws another."""
        name = f"pack-{len(self._packs) - 1}"
        if "annex.txt" in (files := self._packs.get(name, {})):
            files = {"scope.txt": files["scope.txt"], AMENDED: files[AMENDED] + self._clauses()}
        else:
            name = f"pack-{len(self._packs)}"
            files = {file: self._clauses() for file in ("scope.txt", AMENDED, "annex.txt")}
        self._packs[name] = files
        return name, files

    def _clauses(self) -> str:
        return "".join(f"{clause}\n\n" for clause in self._sentences(STIPULATED, 5))

    def _sentences(self, patterns: tuple[str, ...], count: int) -> list[str]:
        pick = self._random.choice
        return [
            pick(patterns).format(town=pick(TOWNS), sv=pick(SWEDISH), en=pick(ENGLISH), count=pick(range(2, 999)))
            for _ in range(count)
        ]
