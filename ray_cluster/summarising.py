"""The duty of having a model summarise speeches and motions."""

import asyncio
import math
import time
from contextlib import suppress
from functools import partial

from jobs.llm.prompt_files import Prompts
from jobs.written.step import NotAcceptedError, WriteSummary
from jobs.written.vocabulary import Vocabulary
from ray_cluster.clerk import Clerk
from ray_cluster.duty import Clients, Journals, SupersededError
from schemas.errors import BadInputError, UnavailableError
from schemas.ledger import SUMMARISE, Work
from schemas.models import Casting
from store import written
from store.database import Connection

SPARE = 2
VOCABULARY_SECONDS = 5


class Summarising:
    step = SUMMARISE

    def __init__(self, clerk: Clerk, casting: Casting, prompts: Prompts) -> None:
        self.casting, self._writer = casting, WriteSummary(casting, prompts)
        self._journals, self._vocabularies = Journals(clerk, casting, self._writer.recipe), Vocabularies(clerk)
        self._document = clerk.gathering(written.documents_to_read)
        self._publish = clerk.gathering(partial(written.publish_written, casting=casting, recipe=self._writer.recipe))

    def at_once(self, slots: int) -> int:
        """More than there are slots, so that slots that fall free together are filled at once."""
        return SPARE * slots

    async def do(self, work: Work, clients: Clients) -> None:
        if not (document := await self._document(work)):
            raise SupersededError
        vocabulary = await self._vocabularies.of(document.language)
        try:
            summary = await self._writer.run(document, vocabulary, clients[self.casting.label], self._journals.of(work))
        except NotAcceptedError:
            summary = None
        except BadInputError as error:
            raise BadInputError(f"{self.casting.model.name} wrote no summary: {error}") from error
        await self._publish((work, summary))


class Vocabularies:
    """The tags in use. They are loaded beside the work, and the more seldom the longer it takes."""

    def __init__(self, clerk: Clerk) -> None:
        self._clerk, self._by_language = clerk, dict[str, Vocabulary]()
        self._fresh_until, self._loaded_once = 0.0, asyncio.Event()

    async def of(self, language: str) -> Vocabulary:
        if time.monotonic() > self._fresh_until:
            self._fresh_until = math.inf
            await self._load()
        await self._loaded_once.wait()
        if language not in self._by_language:
            self._by_language[language] = Vocabulary(language)
        return self._by_language[language]

    async def _load(self) -> None:
        """If it fails, the old ones serve."""
        started = time.monotonic()
        try:
            with suppress(UnavailableError):
                self._by_language = await self._clerk.ask(_in_use)
        finally:
            self._fresh_until = started + VOCABULARY_SECONDS + 100 * (time.monotonic() - started)
            self._loaded_once.set()


def _in_use(connection: Connection) -> dict[str, Vocabulary]:
    return {language: Vocabulary(language, uses) for language, uses in written.tags_in_use(connection).items()}
