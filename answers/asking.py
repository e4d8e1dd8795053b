"""The one path from a question to a checked answer.

A model sees only veiled text. The register holds the real sources and tables, a draft is revealed and then checked
against it, and only checked text leaves. Whatever goes wrong with the model, the server builds the answer itself.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pydantic_core import to_json

from answers.agent.log import LONGEST_DETAIL, Log
from answers.agent.research import NO_ANSWER, Research
from answers.agent.toolbox import Toolbox
from answers.builtin import build_answer, cannot_answer, language_of
from answers.calculations import private_values
from answers.guards.drafts import Verdict, check
from answers.guards.figures.literals import is_traceable
from answers.guards.register import Register
from answers.models import client_of
from answers.resources import Resources
from answers.tools.results import clipped
from answers.veiling import VeiledEmbedders
from jobs.llm.checked import unfinished
from jobs.llm.prompt_files import Prompts
from jobs.llm.tool_calls import calls_in
from jobs.privacy import Veil
from jobs.privacy.labels import LABEL
from schemas.access import Grant
from schemas.answers import Answer, Finding, Outcome
from schemas.calls import Misstep, MisstepKind, Reply
from schemas.errors import KvarnError, UnavailableError
from schemas.models import Casting, Model
from store.database import storable
from store.model_servers import with_servers

MOST_FAULTS = 10
NO_ROWS = {"rows": [], "rows_left_out": True}
# A note is never made of what a model or its server has said, since nothing has checked that.
NO_MODEL = "No language model is set, so Kvarn built this answer itself."
PUBLIC = "No language model answers a public caller, so Kvarn built this answer itself."
NOT_ASKED = "No language model was asked, since the private names or the prompts cannot be read."
NO_REPLY = "The language model gave no usable reply, so Kvarn built this answer itself."
REFUSED = "The language model's answer failed the checks twice, so Kvarn built this one itself."
UNTRACED = "The query of [T{}] gives values that cannot be traced to the data. They are no evidence."
NO_PROSE = Misstep(MisstepKind.MALFORMED, "It is no answer. There are no more calls, so write plain sentences.")

logger = logging.getLogger(__name__)


async def ask(
    resources: Resources, grant: Grant, question: str, on_finding: Callable[[Finding], None] = lambda _: None
) -> Answer:
    """Raises only for a grant that may not read, and where not even the server can answer."""
    grant.require_reading()
    inquiry = Inquiry(resources, grant, storable(question), on_finding)
    if grant.is_public or not (casting := resources.settings.casting("assistant")):
        return await inquiry.built(PUBLIC if grant.is_public else NO_MODEL)
    return await inquiry.put_to(casting)


@dataclass
class Inquiry:
    resources: Resources
    grant: Grant
    question: str
    on_finding: Callable[[Finding], None]
    register: Register = field(default_factory=Register)
    _veil: Veil | None = None

    def __post_init__(self) -> None:
        self._embedders = VeiledEmbedders(self.resources.embedders, self._hide)
        self.resources = replace(self.resources, embedders=self._embedders)

    async def put_to(self, casting: Casting) -> Answer:
        try:
            model, prompts, veil, toolbox = await asyncio.to_thread(self._prepare, casting)
        except KvarnError as error:
            return await self.built(f"{NOT_ASKED} {error}" if self.grant.sees_everything else NOT_ASKED)
        log, note, answer = Log(casting, prompts, veil), NO_REPLY, None
        try:
            question = await asyncio.to_thread(veil.hide, self.question)
            async with client_of(model) as client:
                research = Research(question, client, prompts, toolbox, log, self.on_finding)
                answer = await self._written(research, veil, log)
            note = REFUSED
        except KvarnError as error:
            log.give_up(str(error))
        except Exception as error:  # a fault of Kvarn's own, which a model's words can set off
            logger.exception("A model's answer could not be handled.")
            log.give_up(f"Kvarn failed with {type(error).__name__}.")
        finally:  # also when the caller has left
            await asyncio.to_thread(log.store, self.resources.pool, self.register)
        return answer or await self.built(note)

    async def built(self, note: str) -> Answer:
        answer = await asyncio.to_thread(build_answer, self.resources, self.grant, self.question, self.register)
        return answer.model_copy(update={"notes": [note, *answer.notes]})

    def _prepare(self, casting: Casting) -> tuple[Model, Prompts, Veil, Toolbox]:
        settings = self.resources.settings
        veil = self._own_veil()
        with self.resources.pool.connection() as connection:
            model = with_servers(connection, casting)
        toolbox = Toolbox(self.resources, self.grant, self.register, veil, self.question)
        return model, Prompts(settings.prompts), veil, toolbox

    def _own_veil(self) -> Veil:
        self._veil = self._veil or Veil(private_values(self.resources.settings))
        return self._veil

    def _hide(self, text: str) -> str:
        """While the private names cannot be read, an embeddings endpoint counts as away."""
        try:
            veil = self._own_veil()
        except KvarnError as error:
            raise UnavailableError("It is not known which names are private.") from error
        return veil.hide(text)

    async def _written(self, research: Research, veil: Veil, log: Log) -> Answer | None:
        """None if the rewrite fails too."""
        draft = await research.draft()
        judged = await asyncio.to_thread(self._judge, draft, veil, log, Outcome.PASSED)
        if isinstance(judged, list):
            faults = [clipped(veil.hide(fault.detail), LONGEST_DETAIL) for fault in judged[:MOST_FAULTS]]
            second = await research.rewrite(veil.hide(draft.text), faults)
            judged = await asyncio.to_thread(self._judge, second, veil, log, Outcome.REWRITTEN)
        if isinstance(judged, list):
            log.give_up("The rewrite failed its checks too, so the server built the answer.")
            return None
        log.outcome = judged.outcome
        return judged

    def _judge(self, reply: Reply, veil: Veil, log: Log, outcome: Outcome) -> Answer | list[Misstep]:
        """The answer, or the faults that stop it. A query that a model wrote is shown, cited or not."""
        if fault := _unfit(reply, veil) or self._disclosure(reply.text, veil):
            log.blame([fault])
            return [fault]
        verdict = self._verdict(reply.text, veil)
        log.blame(verdict.missteps)
        queries = [table for table in self.register.tables if table.query and table not in verdict.tables]
        tables = verdict.tables + [one if is_traceable(one) else one.model_copy(update=NO_ROWS) for one in queries]
        return verdict.faults or Answer(
            answer=verdict.text,
            sources=verdict.sources,
            tables=tables,
            unsupported=verdict.unsupported,
            outcome=outcome,
            method=log.casting.model.name,
            notes=[UNTRACED.format(number) for number, table in enumerate(tables, 1) if not is_traceable(table)],
        )

    def _verdict(self, draft: str, veil: Veil) -> Verdict:
        if _declines(draft, in_words := cannot_answer(language_of(self.question))):
            return Verdict(in_words)
        return check(veil.reveal(draft.replace(NO_ANSWER, "")), self.register, self.question, self._embedders.named)

    def _disclosure(self, draft: str, veil: Veil) -> Misstep | None:
        """A surname's label stands for the whole name, which a limited caller could otherwise fish for."""
        if self.grant.sees_everything:
            return None
        seen = to_json([self.question, self.register.documents, self.register.tables]).decode().casefold()
        unseen = (label[0] for label in LABEL.finditer(draft) if veil.reveal(label[0]).casefold() not in seen)
        label = next(unseen, None)
        return Misstep(MisstepKind.REFUSED, f"The reader may not see {label}. Leave that label out.") if label else None


def _unfit(reply: Reply, veil: Veil) -> Misstep | None:
    """What is wrong with a draft before any guard has read it."""
    if reply.tool_calls or calls_in(reply.text):
        return NO_PROSE
    if labels := veil.unknown_labels(reply.text):
        return Misstep(MisstepKind.INVENTED_ID, f"The label {labels[0]} is in no result. Copy labels exactly.")
    return unfinished(reply)


def _declines(draft: str, in_words: str) -> bool:
    """The model's own words for it are dropped, since they cite nothing."""
    rest = draft.replace(f"[{NO_ANSWER}]", "")
    return (NO_ANSWER in draft and "[" not in rest) or draft.strip(" \n.。") == in_words.strip(".。")
