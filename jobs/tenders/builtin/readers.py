"""The five readers behind the interface that a model's replicas have."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from jobs.tenders import file_types
from jobs.tenders.builtin import context, figures, structure, wording
from jobs.tenders.builtin.lexicon import WORD_LISTS
from jobs.tenders.builtin.statements import Statement, statements_of
from jobs.tenders.windows import Reader, Reading, Window
from schemas.papers import Clause
from schemas.results import Vector, fingerprint
from schemas.tenders import FileType
from schemas.word_files import read_toml

if TYPE_CHECKING:
    from jobs.embedding.batching import Floats
    from jobs.tenders.builtin.meaning import Meaning

EXAMPLES = read_toml(__file__, "examples.toml")
RECIPE = fingerprint("built-in readers", 1, WORD_LISTS, EXAMPLES, file_types.RECIPE)


@dataclass(frozen=True, slots=True)
class BuiltinReader:
    """It has read the whole file, and answers for each window from that."""

    name: str
    found: frozenset[int]

    async def read(self, window: Window) -> Reading:
        return Reading(dict.fromkeys(at for at in window.positions if at in self.found))


class BuiltinReaders:
    """Any number of threads may use one. The examples are embedded when the first file needs them."""

    def __init__(self, embed: Callable[[Sequence[str]], "Floats"]) -> None:
        self._embed, self._lock = embed, threading.Lock()
        self._meaning: Meaning | None = None

    def for_paper(
        self, clauses: Sequence[Clause], language: str, type: FileType, vectors: Mapping[int, Vector]
    ) -> list[Reader]:
        """`vectors` maps a clause's position to its embedding. One without is not read for its meaning."""
        statements = statements_of(clauses, language, type)
        findings: dict[str, Iterable[Statement]] = {
            "wording": wording.read(statements, amends=type in file_types.REVISING),
            "structure": structure.read(statements, type),
            "meaning": self._fitted().read(statements, vectors) if vectors else (),
            "figures": figures.read(statements),
            "context": context.read(statements),
        }
        return [BuiltinReader(name, frozenset(each.position for each in found)) for name, found in findings.items()]

    def _fitted(self) -> "Meaning":
        from jobs.tenders.builtin.meaning import Meaning  # numpy is slow to import, and RECIPE needs none

        with self._lock:
            if self._meaning is None:
                self._meaning = Meaning(self._embed, EXAMPLES["binding"].splitlines(), EXAMPLES["idle"].splitlines())
            return self._meaning
