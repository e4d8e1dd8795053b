"""The record of one answer: its calls, its missteps and its outcome."""

import hashlib
import json
import logging
from collections.abc import Iterable

import psycopg

from answers.guards.register import Register
from answers.tools.results import clipped
from jobs.llm.prompt_files import Prompts
from jobs.privacy import Veil
from schemas.answers import Outcome
from schemas.calls import Call, Misstep, MisstepKind
from schemas.errors import KvarnError
from schemas.models import Casting
from store.model_calls import record_answer
from store.pool import Pool

LONGEST_DETAIL = 300
MOST_MISSTEPS = 20  # of one reply

logger = logging.getLogger(__name__)


class Log:
    def __init__(self, casting: Casting, prompts: Prompts, veil: Veil) -> None:
        self.casting, self.calls = casting, list[Call]()
        self.outcome: Outcome | None = None
        self._veil, self._fallbacks = veil, list[Misstep]()
        used = [text for name, text in prompts.texts.items() if name.startswith("research")]
        recipe = json.dumps([casting.model.name, casting.role.model_dump(exclude={"model"}), used], default=str)
        self._recipe = hashlib.sha256(recipe.encode()).hexdigest()[:16]

    def blame(self, missteps: Iterable[Misstep]) -> None:
        """On the latest reply."""
        self.calls[-1].missteps.extend(map(self._discreet, list(missteps)[:MOST_MISSTEPS]))

    def give_up(self, cause: str) -> None:
        self.outcome = Outcome.SERVER_BUILT
        self._fallbacks.append(self._discreet(Misstep(MisstepKind.FALLBACK, cause)))

    def store(self, pool: Pool, register: Register) -> None:
        """The rows of a query can hold the words of any document."""
        missteps = [misstep for call in self.calls for misstep in call.missteps] + self._fallbacks
        sources = None if any(table.query for table in register.tables) else list(register.documents)
        try:
            with pool.connection() as connection:
                record_answer(connection, self.calls, missteps, sources, self.casting, self._recipe, self.outcome)
        except (KvarnError, psycopg.Error) as error:
            logger.warning("An answer could not be logged: %s", error)

    def _discreet(self, misstep: Misstep) -> Misstep:
        return Misstep(misstep.kind, clipped(self._veil.hide(misstep.detail), LONGEST_DETAIL))
