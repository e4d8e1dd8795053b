"""Steps done for a few stored documents in this process, with nothing written."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from jobs.embedding.embedders import Embedders
from jobs.llm.checked import Interview, Journal
from jobs.preparation import Prepare
from jobs.written.step import NotAcceptedError, WriteSummary
from jobs.written.vocabulary import Vocabulary
from ray_cluster.forecast import CPUS
from ray_cluster.recipes import ModelStep
from ray_cluster.tender_files import local_copy
from schemas.calls import Call
from schemas.errors import KvarnError
from schemas.kinds import Kind
from schemas.models import Casting
from schemas.results import Prepared, Summary
from schemas.settings import Settings
from schemas.tenders import Findings
from store import model_calls, papers, written
from store.database import Connection
from store.passages import stored_vectors
from store.stale import Owed, originals
from store.vectors import embedding_sets

Vocabularies = dict[tuple[bool, str], list[tuple[str, int]]]


def unwritten_journal(connection: Connection, note: Callable[[Call], None] = lambda _: None) -> Journal:
    """Reads the cache, and leaves it as it is."""

    async def recall(key: bytes) -> str | None:
        return model_calls.accepted_replies(connection, [key])[0]

    async def record(call: Call) -> None:
        note(call)

    return Journal(recall, record)


async def ask_about(
    connection: Connection, step: ModelStep, id: str, interview: Callable[[Casting], Interview], tags: Vocabularies
) -> Summary | Findings | None:
    """None where the replies fail their checks, or the document is gone."""
    if not isinstance(step, WriteSummary):
        paper = papers.stored_paper(connection, id)
        return await step.run(paper.file, paper.type, paper.clauses, interview) if paper else None
    if not (document := written.stored_document(connection, id)):
        return None
    vocabulary = Vocabulary(document.language, tags.get((document.kind == Kind.ARTICLE, document.language), []))
    try:
        return await step.run(document, vocabulary, interview(step.casting))
    except NotAcceptedError:
        return None


def prepare_again(
    connection: Connection, settings: Settings, owed: Sequence[Owed]
) -> tuple[dict[str, Prepared | KvarnError], float]:
    """Each document's outcome, and the seconds that they took."""
    active, events = embedding_sets(connection)[0], originals(connection, owed)
    step = Prepare(Embedders(settings, CPUS).of(active), settings)
    if step.embedder.is_local:
        step.warm_up()
    started, reusable = time.monotonic(), partial(stored_vectors, connection, active.embedding)
    outcomes = step.run(list(events.values()), reusable, partial(local_copy, connection, settings.file_prefixes))
    return dict(zip(events, outcomes, strict=True)), time.monotonic() - started
