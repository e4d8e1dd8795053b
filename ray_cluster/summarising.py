"""The duty of having a model summarise speeches, motions and articles."""

import asyncio
import math
import time
from contextlib import suppress
from functools import partial

from jobs.llm.prompt_files import Prompts
from jobs.written.step import NEWS, PARLIAMENT, NotAcceptedError, WriteSummary
from jobs.written.vocabulary import Vocabulary
from ray_cluster.clerk import Clerk
from ray_cluster.duty import Clients, Journals, SupersededError
from schemas.errors import BadInputError, UnavailableError
from schemas.kinds import Kind
from schemas.ledger import SUMMARISE, Work
from schemas.models import Casting
from schemas.results import Document
from store import written
from store.database import Connection

SPARE = 2
VOCABULARY_SECONDS = 5


class Desk:
    """One genre's step, and the record that is kept under its recipe."""

    def __init__(self, clerk: Clerk, writer: WriteSummary) -> None:
        self.writer, self.journals = writer, Journals(clerk, writer.casting, writer.recipe)
        self.publish = clerk.gathering(partial(written.publish_written, casting=writer.casting, recipe=writer.recipe))


class Summarising:
    step = SUMMARISE

    def __init__(self, clerk: Clerk, casting: Casting, prompts: Prompts) -> None:
        self.casting, self._vocabularies = casting, Vocabularies(clerk)
        self._document = clerk.gathering(written.documents_to_read)
        self._parliament, self._news = (Desk(clerk, WriteSummary(casting, prompts, g)) for g in (PARLIAMENT, NEWS))

    def at_once(self, slots: int) -> int:
        """More than there are slots, so that slots that fall free together are filled at once."""
        return SPARE * slots

    async def do(self, work: Work, clients: Clients) -> None:
        if not (document := await self._document(work)):
            raise SupersededError
        desk = self._news if document.kind == Kind.ARTICLE else self._parliament
        vocabulary = await self._vocabularies.of(document)
        interview = desk.writer.interview(self.casting, clients[self.casting.label], desk.journals.of(work))
        try:
            summary = await desk.writer.run(document, vocabulary, interview)
        except NotAcceptedError:
            summary = None
        except BadInputError as error:
            raise BadInputError(f"{self.casting.model.name} wrote no summary: {error}") from error
        await desk.publish((work, summary))


class Vocabularies:
    """The tags in use, those of articles apart. They load beside the work, the more seldom the longer it takes."""

    def __init__(self, clerk: Clerk) -> None:
        self._clerk, self._by_language = clerk, dict[tuple[bool, str], Vocabulary]()
        self._fresh_until, self._loaded_once = 0.0, asyncio.Event()

    async def of(self, document: Document) -> Vocabulary:
        if time.monotonic() > self._fresh_until:
            self._fresh_until = math.inf
            await self._load()
        await self._loaded_once.wait()
        if (key := (document.kind == Kind.ARTICLE, document.language)) not in self._by_language:
            self._by_language[key] = Vocabulary(document.language)
        return self._by_language[key]

    async def _load(self) -> None:
        """If it fails, the old ones serve."""
        started = time.monotonic()
        try:
            with suppress(UnavailableError):
                self._by_language = await self._clerk.ask(_in_use)
        finally:
            self._fresh_until = started + VOCABULARY_SECONDS + 100 * (time.monotonic() - started)
            self._loaded_once.set()


def _in_use(connection: Connection) -> dict[tuple[bool, str], Vocabulary]:
    return {key: Vocabulary(key[1], uses) for key, uses in written.tags_in_use(connection).items()}
