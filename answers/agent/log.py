"""The record of one role in one answer: its calls, its missteps and its outcome."""

import hashlib
import json
import logging
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

import psycopg

from answers.clipping import clipped
from answers.guards.register import Register
from jobs.llm.prompt_files import Prompts
from jobs.privacy import Veil
from schemas.answers import Answer, Outcome
from schemas.calls import Call, Misstep, MisstepKind
from schemas.errors import KvarnError
from schemas.models import Casting
from store.model_calls import record_answer
from store.pool import Pool

LONGEST_DETAIL = 300
MOST_MISSTEPS = 20  # of one reply

logger = logging.getLogger(__name__)


class Log:
    def __init__(self, casting: Casting, prompts: Prompts, prompt_prefix: str, veil: Veil) -> None:
        self.casting, self.calls = casting, list[Call]()
        self._outcome: Outcome | None = None
        self._veil, self._fallbacks = veil, list[Misstep]()
        used = [text for name, text in prompts.texts.items() if name.startswith(prompt_prefix)]
        recipe = json.dumps([*casting.recipe_parts, used], default=str)
        self._recipe = hashlib.sha256(recipe.encode()).hexdigest()[:16]

    def blame(self, missteps: Iterable[Misstep]) -> None:
        """On the latest reply."""
        self.calls[-1].missteps.extend(map(self._discreet, list(missteps)[:MOST_MISSTEPS]))

    def give_up(self, cause: str) -> None:
        self._fallbacks.append(self._discreet(Misstep(MisstepKind.FALLBACK, cause)))

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        """A failure ends the block, and not the answer. An error's words may be a user's, so no log file gets them."""
        try:
            yield
        except KvarnError as error:
            self.give_up(str(error))
        except Exception as error:  # noqa: BLE001  a fault of Kvarn's own, which a model's words can set off
            name, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            logger.error("A model's reply could not be handled: %s\n%s", name, place)
            self.give_up(f"Kvarn failed with {name}.")

    def conclude(self, answer: Answer | None) -> None:
        """For the role that writes, so that each answer is counted once."""
        self._outcome = answer.outcome if answer else Outcome.SERVER_BUILT

    def store(self, pool: Pool, register: Register, chat: UUID | None) -> None:
        """The rows of a query can hold the words of any document."""
        missteps = [misstep for call in self.calls for misstep in call.missteps] + self._fallbacks
        sources = None if any(table.query for table in register.tables) else list(register.documents)
        if not self.calls and not missteps:
            return
        try:
            with pool.connection() as connection:
                about = (self.casting, self._recipe, self._outcome)
                record_answer(connection, self.calls, missteps, sources, *about, chat=chat)
        except (KvarnError, psycopg.Error) as error:
            logger.warning("An answer could not be logged: %s", type(error).__name__)

    def _discreet(self, misstep: Misstep) -> Misstep:
        return Misstep(misstep.kind, clipped(self._veil.hide(misstep.detail), LONGEST_DETAIL))
