"""The built-in reading of a tender file: its type, what each clause carries, and which of them are requirements."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from jobs import reading
from jobs.tenders import builtin, choices, traits
from jobs.tenders.file_types import classify
from jobs.tenders.tree import read_windows
from jobs.tenders.windows import Window
from schemas.events import Event
from schemas.extraction import Extraction
from schemas.papers import Paper
from schemas.results import Vector, fingerprint
from schemas.tenders import Findings, Survey

if TYPE_CHECKING:
    from jobs.embedding.batching import Floats

VERSION = 1


def recipe(settings: Extraction) -> str:
    return fingerprint(VERSION, reading.RECIPE, builtin.RECIPE, traits.RECIPE, choices.categories(settings))


class Surveyor:
    def __init__(self, embed: Callable[[Sequence[str]], "Floats"], settings: Extraction) -> None:
        self._readers = builtin.BuiltinReaders(embed)
        self._categories, self._recipe = choices.categories(settings), recipe(settings)

    def survey(self, event: Event, paper: Paper, language: str, vectors: Mapping[int, Vector]) -> Survey:
        """No window need fit a model here, so the whole file is one."""
        clauses, type = paper.clauses, classify(event.file_name, paper.clauses)
        readers = self._readers.for_paper(clauses, language, type, vectors)
        verdicts = asyncio.run(read_windows([Window(clauses, range(len(clauses)), type)], readers, 1))
        return Survey(
            pack=event.pack_name,
            file=event.file_name,
            sha256=bytes.fromhex(event.file.sha256) if event.file else None,
            paper=paper,
            traits=traits.describe(clauses, language, type, self._categories),
            findings=Findings(type, len(readers), verdicts),
            recipe=self._recipe,
        )
