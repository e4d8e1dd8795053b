"""The price of a reprocessing. The steps are rehearsed on a sample, against the cache and with no model."""

import asyncio
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from more_itertools import map_reduce

from jobs.llm.rehearsal import Rehearsal
from jobs.tenders.replicas import Pointers
from jobs.written.forms import Reading
from ops.reprocess.debts import Debt
from ops.reprocess.trying import ask_about, prepare_again, unwritten_journal
from ray_cluster.forecast import to_embed
from ray_cluster.recipes import ModelStep
from schemas.calls import CHARACTERS_PER_TOKEN
from schemas.ledger import EMBED, EXTRACT, SUMMARISE
from schemas.models import Casting
from schemas.reprocessing import ModelRecipe, PastCall
from schemas.results import Prepared
from schemas.settings import Settings
from store.database import Connection
from store.model_calls import past_calls
from store.stale import Owed

REHEARSED = {SUMMARISE: 1000, EXTRACT: 100}
EMBEDDINGS_COUNTED, PREPARATIONS_TIMED = 300, 20
STAND_INS = (Reading(summary="Some words. " * 35, arguments=[], tags=[]), Pointers())
GUESSED_REPLY_TOKENS = {SUMMARISE: 300, EXTRACT: 80}


@dataclass(frozen=True)
class Price:
    """`seconds` is None while no call has been measured. `basis` says whose calls the tokens and time go by."""

    title: str
    step: str
    documents: int
    embedded_passages: int = 0
    llm_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float | None = 0
    basis: str | None = None


def price_of(
    connection: Connection,
    settings: Settings,
    debt: Debt,
    steps: Mapping[ModelRecipe, ModelStep],
    sampled: Sequence[PastCall] = (),
) -> Price:
    """`sampled` are calls that have just been made under the debt's recipe."""
    if not debt.asks:
        return (_embedding if debt.step == EMBED else _preparing)(connection, settings, debt)
    step = steps[debt.asks]
    basis, past = ("sample", sampled) if sampled else past_calls(connection, step.casting, debt.asks.recipe)
    questions, characters = asyncio.run(_rehearse(connection, step, debt.owed))
    asked_again = len(past) / max(1, sum(not call.rewrite for call in past)) if past and basis != "role" else 1
    calls, counted = questions * asked_again, [call for call in past if call.prompt_tokens]
    tokens_per_character, reply_tokens = 1 / CHARACTERS_PER_TOKEN, float(GUESSED_REPLY_TOKENS[debt.step])
    if counted:
        tokens_per_character = sum(c.prompt_tokens or 0 for c in counted) / sum(c.characters for c in counted)
        reply_tokens = fmean(call.completion_tokens or 0 for call in counted)
    return Price(
        debt.title,
        debt.step,
        len(debt.owed),
        llm_calls=round(calls),
        prompt_tokens=round(characters * asked_again * tokens_per_character),
        completion_tokens=round(calls * reply_tokens),
        seconds=_seconds(calls, past),
        basis=basis if past else None,
    )


def stand_for_all(owed: Sequence[Owed], most: int) -> dict[Owed, float]:
    """A sample, with how many documents each stands for. The larger a document, the likelier it is to be drawn."""
    if len(owed) <= most:
        return dict.fromkeys(owed, 1.0)
    usual = fmean(piece.size for piece in owed)
    stride = 2 * usual * len(owed) / most
    drawn, reached = {}, random.Random(0).uniform(0, stride)
    for piece in sorted(owed, key=lambda piece: (piece.size, piece.document_id)):
        hits, reached = divmod(reached + (weight := usual + piece.size), stride)
        if hits:
            drawn[piece] = max(1, stride / weight)
    return drawn


async def _rehearse(connection: Connection, step: ModelStep, owed: Sequence[Owed]) -> tuple[float, float]:
    """The questions that the cache cannot answer, and their characters."""
    rehearsals: list[Rehearsal] = []

    def interview(casting: Casting) -> Rehearsal:
        journal = unwritten_journal(connection)
        rehearsals.append(Rehearsal(casting, step.prompts, step.cache_key(casting), journal, STAND_INS))
        return rehearsals[-1]

    questions = characters = 0.0
    for piece, documents in stand_for_all(owed, REHEARSED[step.name]).items():
        rehearsals.clear()
        await ask_about(connection, step, piece.document_id, interview, {})
        questions += documents * sum(len(rehearsal.prompt_lengths) for rehearsal in rehearsals)
        characters += documents * sum(sum(rehearsal.prompt_lengths) for rehearsal in rehearsals)
    return questions, characters


def _seconds(calls: float, past: Sequence[PastCall]) -> float | None:
    """At the pace of the busiest minute, since in a quiet one the server waited for work."""
    if not calls or not past:
        return None if calls else 0
    minutes = map_reduce(past, lambda call: call.ended // 60).values()
    each = min((max(c.ended for c in some) - min(c.ended - c.seconds for c in some)) / len(some) for some in minutes)
    return max(calls * each, fmean(call.seconds for call in past))


def _embedding(connection: Connection, settings: Settings, debt: Debt) -> Price:
    some = random.Random(0).sample(debt.owed, min(len(debt.owed), EMBEDDINGS_COUNTED))
    passages, seconds = to_embed(connection, settings, [piece.document_id for piece in some])
    scale = _scale(some, debt)
    return Price(debt.title, debt.step, len(debt.owed), round(passages * scale), seconds=seconds * scale)


def _preparing(connection: Connection, settings: Settings, debt: Debt) -> Price:
    some = random.Random(0).sample(debt.owed, min(len(debt.owed), PREPARATIONS_TIMED))
    results, seconds = prepare_again(connection, settings, some)
    passages = sum(result.embedded for result in results.values() if isinstance(result, Prepared))
    scale = _scale(some, debt)
    return Price(debt.title, debt.step, len(debt.owed), round(passages * scale), seconds=seconds * scale)


def _scale(some: Sequence[Owed], debt: Debt) -> float:
    return sum(piece.size + 1 for piece in debt.owed) / sum(piece.size + 1 for piece in some)
