"""The step in which a model reads a tender file: it is classified, and then its windows go to the replicas."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from pydantic import BaseModel

from jobs.llm.checked import Completer, Form, Interview, Journal, Question
from jobs.llm.prompt_files import Prompts
from jobs.llm.shapes import object_of
from jobs.tenders import choices
from jobs.tenders.replicas import Replica, in_own_order
from jobs.tenders.tree import read_windows
from jobs.tenders.windows import split_into_windows
from schemas.errors import BadInputError
from schemas.extraction import Extraction
from schemas.ledger import EXTRACT
from schemas.models import Casting
from schemas.papers import Clause
from schemas.results import fingerprint
from schemas.tenders import FileType, Findings

VERSION = 1
PROMPTS = ("extract", "direct", "classify", "rewrite", "json", "yaml")
OPENING_CLAUSES, OPENING_CHARACTERS = 60, 1500


class Classified(BaseModel):
    type: FileType


TYPES = [str(type) for type in FileType]
CLASSIFIED = Form(Classified, object_of(type={"type": "string", "enum": TYPES}), {"type": "..."})


class ExtractRequirements:
    name = EXTRACT

    def __init__(self, reader: Casting, classifier: Casting, settings: Extraction, prompts: Prompts) -> None:
        self.casting, self.classifier, self.settings, self.prompts = reader, classifier, settings, prompts
        self._directives, self._categories = choices.directives(settings), choices.categories(settings)
        asked = [self.cache_key(reader), self.cache_key(classifier), [prompts.texts[name] for name in PROMPTS]]
        self.recipe = fingerprint(asked, self._directives, self._categories, settings.seed)

    def interview(self, casting: Casting, client: Completer, journal: Journal) -> Interview:
        return Interview(client, casting, self.prompts, self.cache_key(casting), journal)

    async def run(
        self, file: str, type: FileType, clauses: Sequence[Clause], interview: Callable[[Casting], Interview]
    ) -> Findings:
        """`type` is the built-in guess."""
        type = await self.classify(file, clauses, interview(self.classifier)) or type
        return await self.read(clauses, type, interview(self.casting))

    async def classify(self, file: str, clauses: Sequence[Clause], interview: Interview) -> FileType | None:
        """The type only guides, so a file is read without the model's word on it."""
        opening = "\n".join(clause.text for clause in clauses[:OPENING_CLAUSES])[:OPENING_CHARACTERS]
        instructions = self.prompts.fill("classify", types=", ".join(TYPES))
        with suppress(BadInputError):
            if reply := await interview.ask(Question(instructions, f"{file}\n\n{opening}", CLASSIFIED, lambda _: [])):
                return reply.type
        return None

    def replicas(self, interview: Interview) -> list[Replica]:
        return [
            Replica(name, directive, in_own_order(self._categories, self.settings.seed, name), self.prompts, interview)
            for name, directive in self._directives.items()
        ]

    async def read(self, clauses: Sequence[Clause], type: FileType, interview: Interview) -> Findings:
        windows = split_into_windows(clauses, type, self.casting.role.part_characters)
        replicas = self.replicas(interview)
        return Findings(type, len(replicas), await read_windows(windows, replicas, self.settings.windows_at_once))

    def cache_key(self, casting: Casting) -> str:
        """The rest of the recipe is in each question's own words, so a changed directive costs only its replica."""
        return fingerprint(self.name, VERSION, *casting.recipe_parts)
