"""Old and new results for a few documents. The model is really asked, and nothing is stored."""

import asyncio
import random
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from more_itertools import roundrobin, take

from answers.agent.models import reach
from jobs.llm.checked import Interview
from jobs.llm.client import ModelClient
from ops.reprocess.debts import Debt
from ops.reprocess.trying import Vocabularies, ask_about, prepare_again, unwritten_journal
from ray_cluster.recipes import ModelStep
from schemas.calls import Call
from schemas.errors import BadInputError, KvarnError, UnavailableError
from schemas.ledger import EMBED, SUMMARISE
from schemas.models import Casting
from schemas.papers import Clause
from schemas.reprocessing import ModelRecipe, PastCall
from schemas.results import Prepared, Summary
from schemas.settings import Settings
from schemas.tenders import Findings
from store import papers, written
from store.database import Connection
from store.stale import Owed


@dataclass(frozen=True)
class Result:
    """A summary with its arguments and tags, or a tender file's requirements."""

    method: str
    summary: str | None = None
    arguments: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    """With no `new`, the old result would stand, and `missteps` say why."""

    document_id: str
    step: str
    old: Result | None
    new: Result | None
    missteps: list[str]


def draw(debts: Iterable[Debt], count: int) -> list[Debt]:
    """From each step in turn. The same documents each time, so that two prompts can be compared."""
    comparable = [debt for debt in debts if debt.step != EMBED]
    shuffled = (random.Random(0).sample(sorted(debt.owed), min(count, len(debt.owed))) for debt in comparable)
    drawn = take(count, roundrobin(*([(n, piece) for piece in some] for n, some in enumerate(shuffled))))
    some = (Debt(d.title, d.step, [p for m, p in drawn if m == n], d.asks) for n, d in enumerate(comparable))
    return [debt for debt in some if debt.owed]


def compare(
    connection: Connection, settings: Settings, debt: Debt, steps: Mapping[ModelRecipe, ModelStep]
) -> tuple[list[Comparison], list[PastCall]]:
    if debt.asks:
        return asyncio.run(_ask(connection, settings, steps[debt.asks], debt.owed))
    results, _ = prepare_again(connection, settings, debt.owed)
    return [_prepared(connection, id, debt.step, result) for id, result in results.items()], []


async def _ask(
    connection: Connection, settings: Settings, step: ModelStep, owed: Sequence[Owed]
) -> tuple[list[Comparison], list[PastCall]]:
    tags, past = written.tags_in_use(connection) if step.name == SUMMARISE else {}, list[PastCall]()
    castings = {casting.label: casting for casting in settings.castings().values()}
    try:
        async with AsyncExitStack() as stack:
            clients = {
                label: await stack.enter_async_context(reach(connection, casting, casting.model.timeout))
                for label, casting in castings.items()
            }
            tries = (_ask_once(connection, step, piece.document_id, clients, tags, past) for piece in owed)
            return await asyncio.gather(*tries), past
    except UnavailableError as error:
        raise UnavailableError(f"{step.casting.model.name} could not be asked for the sample: {error}") from error


async def _ask_once(
    connection: Connection,
    step: ModelStep,
    id: str,
    clients: Mapping[str, ModelClient],
    tags: Vocabularies,
    past: list[PastCall],
) -> Comparison:
    missteps: list[str] = []

    def note(call: Call) -> None:
        missteps.extend(f"{misstep.kind}: {misstep.detail}" for misstep in call.missteps)
        tokens = call.reply.prompt_tokens, call.reply.completion_tokens
        past.append(PastCall(time.monotonic(), call.reply.seconds, call.characters, *tokens, call.rewrite))

    def interview(casting: Casting) -> Interview:
        return step.interview(casting, clients[casting.label], unwritten_journal(connection, note))

    new = None
    try:
        answer = await ask_about(connection, step, id, interview, tags)
    except BadInputError as error:
        missteps.append(str(error))
    else:
        if isinstance(answer, Summary):
            new = _summary(answer)
        elif answer and (paper := papers.stored_paper(connection, id)):
            new = _requirements(step.casting.model.name, paper.clauses, answer)
    return Comparison(id, step.name, _stored(connection, id, by_model=True), new, list(dict.fromkeys(missteps)))


def _prepared(connection: Connection, id: str, step: str, result: Prepared | KvarnError) -> Comparison:
    old = _stored(connection, id, by_model=False)
    if isinstance(result, KvarnError):
        return Comparison(id, step, old, None, [str(result)])
    if survey := result.survey:
        return Comparison(id, step, old, _requirements("builtin", survey.paper.clauses, survey.findings), [])
    return Comparison(id, step, old, _summary(result.summary) if result.summary else None, [])


def _stored(connection: Connection, id: str, by_model: bool) -> Result | None:
    """The model's result if there is one and it is asked for, and otherwise the built-in."""
    if summary := written.stored_summary(connection, id, by_model):
        return Result(*summary)
    found = papers.stored_requirements(connection, id, by_model)
    return found and Result(found[0], requirements=found[1])


def _summary(summary: Summary) -> Result:
    arguments = [getattr(argument, "statement", argument.text) for argument in summary.arguments]
    return Result(summary.method, summary.summary, arguments, summary.tags)


def _requirements(method: str, clauses: Sequence[Clause], findings: Findings) -> Result:
    return Result(
        method, requirements=[clauses[n].text for n, verdict in findings.verdicts.items() if verdict.found_by]
    )
