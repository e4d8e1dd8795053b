"""The record of calls to language models, their missteps, and the cache of accepted replies."""

from collections.abc import Sequence
from operator import itemgetter
from uuid import UUID

from more_itertools import map_reduce

from schemas.answers import Outcome
from schemas.calls import Call, Misstep
from schemas.ledger import Work
from schemas.models import Casting
from schemas.reprocessing import PastCall
from store.chats import add_missteps
from store.database import Connection, copy_rows, named_sql, storable
from store.lookup import hold_texts
from store.reprocessings import count_replies
from store.tallies import Tallies

queries = named_sql("model_calls")

ENOUGH_CALLS = 10
WITHHELD = "Not kept: it might quote a document that an erasure could not trace here."
IN_A_CHAT = "Not shown: it was made in a chat, and might quote the reader."
ABOUT = {"document_id": "text", "role": "text", "model": "text"}
MISSTEPS = ABOUT | {"kind": "text", "detail": "text"}
CALLS = ABOUT | {
    "format": "text",
    "recipe": "text",
    "prompt_tokens": "int4",
    "completion_tokens": "int4",
    "seconds": "float4",
    "outcome": "text",
    "characters": "int4",
    "rewrite": "bool",
    "key": "bytea",
    "reply": "text",
    "reasoning": "text",
}


def accepted_replies(connection: Connection, keys: list[bytes]) -> list[str | None]:
    found = dict(queries.accepted_replies(connection, keys=keys))
    return [found.get(key) for key in keys]


def record_calls(connection: Connection, calls: list[tuple[Work, Call]], casting: Casting, recipe: str) -> list[bool]:
    """False, with nothing recorded, for work that is gone: its reply may quote a text that has been erased."""
    tallies, asked = Tallies(), (casting.name, casting.model.name, casting.role.format, recipe)
    with connection.transaction():
        queries.hold_documents(connection, ids=[work.document_id for work, _ in calls])
        remaining = {id for (id,) in queries.remaining_work(connection, ids=[work.id for work, _ in calls])}
        wanted = [(work, call) for work, call in calls if work.id in remaining]
        copy_rows(connection, "model_calls", CALLS, ((w.document_id, *asked, *_account(call)) for w, call in wanted))
        write_missteps(connection, [(work, misstep) for work, call in wanted for misstep in call.missteps], casting)
        for run, own in sorted(map_reduce(wanted, lambda pair: pair[0].run, itemgetter(1)).items()):
            refused = sum(bool(call.missteps) for call in own)
            count_replies(connection, run, recipe, len(own), refused, sum(call.tokens for call in own))
            tallies.add(run, llm_calls=len(own))
        tallies.write(connection)
    return [work.id in remaining for work, _ in calls]


def past_calls(connection: Connection, casting: Casting, recipe: str) -> tuple[str, list[PastCall]]:
    """The role's latest calls that are most like the recipe's, and what they share with it: recipe, model or role."""
    rows = list(queries.past_calls(connection, role=casting.name, model=casting.model.name, recipe=recipe))
    for column, shared in enumerate(("recipe", "model")):
        if len(alike := [PastCall(*row[2:]) for row in rows if row[column]]) >= ENOUGH_CALLS:
            return shared, alike
    return "role", [PastCall(*row[2:]) for row in rows]


def record_consultation(
    connection: Connection,
    calls: Sequence[Call],
    missteps: Sequence[Misstep],
    sources: list[str],
    casting: Casting,
    recipe: str,
) -> None:
    """Calls about several documents. No reply is kept, and a misstep only while each source stays as it is."""
    about = (None, casting.name, casting.model.name)
    accounts = ((*about, casting.role.format, recipe, *_cost(call), None, None, None) for call in calls)
    copy_rows(connection, "model_calls", CALLS, accounts)
    faults = ((*about, misstep.kind, storable(misstep.detail), sources) for misstep in missteps)
    copy_rows(connection, "missteps", MISSTEPS | {"sources": "text[]"}, faults)


def record_answer(
    connection: Connection,
    calls: Sequence[Call],
    missteps: Sequence[Misstep],
    sources: list[str] | None,
    casting: Casting,
    recipe: str,
    outcome: Outcome | None,
    chat: UUID | None = None,
) -> None:
    """A detail may quote what the model was shown, so it is kept only where erasing any of that would remove it.

    `sources` is None where it is not known which documents were shown, and `outcome` where the caller left first.
    The details of a chat's missteps stay with the chat.
    """
    with connection.transaction():
        if sources is None or not hold_texts(connection, sources):
            missteps, sources = [Misstep(misstep.kind, WITHHELD) for misstep in missteps], []
        if chat and missteps:
            add_missteps(connection, chat, casting.name, missteps, sources)
            missteps, sources = [Misstep(misstep.kind, IN_A_CHAT) for misstep in missteps], []
        record_consultation(connection, calls, missteps, sources, casting, recipe)
        if outcome:
            queries.count_answer(connection, model=casting.model.name, outcome=outcome.value)


def write_missteps(connection: Connection, missteps: Sequence[tuple[Work, Misstep]], casting: Casting) -> None:
    if missteps:
        rows = ((w.document_id, casting.name, casting.model.name, m.kind, storable(m.detail)) for w, m in missteps)
        copy_rows(connection, "missteps", MISSTEPS, rows)


def _account(call: Call) -> tuple[object, ...]:
    """Only an accepted reply's words are kept."""
    reply = call.reply
    if call.missteps:
        return *_cost(call), None, None, None
    return *_cost(call), call.key, storable(reply.text), reply.reasoning and storable(reply.reasoning)


def _cost(call: Call) -> tuple[object, ...]:
    outcome = call.missteps[0].kind if call.missteps else "accepted"
    return (
        call.reply.prompt_tokens,
        call.reply.completion_tokens,
        call.reply.seconds,
        outcome,
        call.characters,
        call.rewrite,
    )
