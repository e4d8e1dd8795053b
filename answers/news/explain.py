"""Explains a keyword on first use, and keeps the explanation until its articles change."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime

from cachetools import LRUCache

from answers.agent.attention import attention
from answers.agent.cast import Player
from answers.agent.models import Completer, reach, within
from answers.news.keywords import find_subject
from jobs.keywords.evidence import Evidence, gather
from jobs.keywords.explaining import BUILTIN_RECIPE, SHOWN_SENTENCES, Draft, WriteExplanation, in_own_words
from jobs.llm.checked import Interview, Journal, nothing_kept
from jobs.llm.prompt_files import Prompts
from jobs.privacy import Veil
from schemas.access import Grant
from schemas.calls import Call, Misstep, MisstepKind
from schemas.errors import BadInputError, UnavailableError
from schemas.keywords import Explanation
from schemas.kinds import Kind
from schemas.settings import Settings
from store import explanations
from store.database import Connection, connect
from store.keywords import Subject, articles_about
from store.model_calls import record_consultation
from store.model_servers import with_servers
from store.pool import Pool

PATIENCE_SECONDS = 45
IN_PASSING_SECONDS, REST_SECONDS = 10, 600
READ_ARTICLES = 30
FALLBACK = Misstep(MisstepKind.FALLBACK, "The rewrite failed its checks too, so the built-in explanation stands.")

_passed_over = LRUCache[tuple[str, str], float](1000)  # until when, by keyword and recipe


def explain_to(grant: Grant, settings: Settings, typed: str) -> Explanation:
    """On a connection of its own, as a model can keep it for most of a minute."""
    grant.require_reading(Kind.ARTICLE)
    with connect(settings.database_url) as connection:
        return _without_writing(connection, typed) if grant.is_public else explain(connection, settings, typed)


def explain(connection: Connection, settings: Settings, typed: str) -> Explanation:
    """Whoever asks while it is being written waits for that one, and shares its outcome."""
    casting, subject = settings.casting("writer"), find_subject(connection, typed)
    writer = WriteExplanation(casting, Prompts(settings.prompts)) if casting else None
    before = explanations.kept(connection, subject)
    if before and before.recipe == (writer.recipe if writer else BUILTIN_RECIPE):
        return replace(before.explanation, notice=None)
    with explanations.turn_to_write(connection, subject.key, PATIENCE_SECONDS + 5) as has_turn:
        if (meanwhile := explanations.kept(connection, subject)) and meanwhile != before:
            return meanwhile.explanation
        explanation = Composition(connection, subject).write(connection, writer if has_turn else None)
    return explanation if has_turn else replace(explanation, notice="Another request has not finished writing it.")


async def explain_in_passing(pool: Pool, subject: Subject, player: Player | None, veil: Veil) -> Explanation:
    """For a writer who waits. It holds no thread or connection while the model writes, so it can be cancelled.

    What is kept is for everyone and can hold no label, so no model is shown sentences that the veil would change.
    """
    writer = WriteExplanation(player.casting, player.prompts) if player else None
    found = await asyncio.to_thread(_kept_or_begun, pool, subject, writer, veil)
    if isinstance(found, Explanation):
        return found
    if player and writer:
        await _write_unless_passed_over(pool, found, (subject.key, writer.recipe), writer, player)
    else:
        await asyncio.to_thread(_store, pool, found, None)
    return found.explanation


async def _write_unless_passed_over(
    pool: Pool, composition: "Composition", key: tuple[str, str], writer: WriteExplanation, player: Player
) -> None:
    """The articles' own words do while another turn is writing it, and for a while after the model was too slow."""
    began = time.monotonic()
    if began < _passed_over.get(key, 0):
        return
    _passed_over[key] = began + REST_SECONDS
    try:
        await composition.consult(writer, composition.ask(writer, player, IN_PASSING_SECONDS))
        await asyncio.to_thread(_store, pool, composition, writer)
    finally:
        if time.monotonic() - began < IN_PASSING_SECONDS or not composition.explanation.notice:
            _passed_over.pop(key, None)


def _kept_or_begun(
    pool: Pool, subject: Subject, writer: WriteExplanation | None, veil: Veil
) -> "Explanation | Composition":
    with pool.connection() as connection:
        kept = explanations.kept(connection, subject)
        if kept and (not writer or kept.recipe == writer.recipe):
            return kept.explanation
        composition = Composition(connection, subject)
        if veil.hide(composition.words) == composition.words:
            return composition
        return kept.explanation if kept else composition.write(connection, None)


def _store(pool: Pool, composition: "Composition", writer: WriteExplanation | None) -> None:
    with pool.connection() as connection:
        composition.store(connection, writer)


def _without_writing(connection: Connection, typed: str) -> Explanation:
    """The one that is kept, or else the built-in."""
    subject = find_subject(connection, typed)
    if kept := explanations.kept(connection, subject):
        return replace(kept.explanation, notice=None)
    return Composition(connection, subject).explanation


class Composition:
    """One writing of an explanation. Nothing is stored if one of its articles has changed meanwhile."""

    def __init__(self, connection: Connection, subject: Subject) -> None:
        self._subject = subject
        self._found = gather(subject.keyword, articles_about(connection, subject, READ_ARTICLES), SHOWN_SENTENCES)
        self._calls: list[Call] = []
        self._missteps: list[Misstep] = []
        if not self._found:
            raise BadInputError(f"The articles about {subject.keyword} have just been removed.")
        self.explanation, self._recipe = self._finished(in_own_words(self._found), "builtin"), BUILTIN_RECIPE
        self.words = "\n".join([subject.keyword, *(f"{one.article.title}\n{one.text}" for one in self._found)])

    def write(self, connection: Connection, writer: WriteExplanation | None) -> Explanation:
        if writer:
            asyncio.run(self.consult(writer, self._reach(connection, writer)))
        self.store(connection, writer)
        return self.explanation

    async def consult(self, writer: WriteExplanation, draft: Awaitable[Draft]) -> None:
        """A fallback is kept under the built-in recipe, so the model is asked again the next time."""
        model = writer.casting.model.name
        try:
            self.explanation, self._recipe = self._finished(await draft, model), writer.recipe
        except (UnavailableError, BadInputError) as error:
            self.explanation = replace(self.explanation, notice=f"{model} wrote no explanation: {error}")

    async def ask(self, writer: WriteExplanation, client: Completer, seconds: float) -> Draft:
        interview = Interview(client, writer.casting, writer.prompts, writer.recipe, Journal(nothing_kept, self._note))
        async with within(seconds):
            if draft := await writer.run(self._subject.keyword, self._found, interview):
                return draft
        self._missteps.append(FALLBACK)
        raise BadInputError("its reply failed the checks twice. See api.missteps.")

    async def _reach(self, connection: Connection, writer: WriteExplanation) -> Draft:
        waiting = attention(lambda: nullcontext(connection), with_servers(connection, writer.casting))
        async with waiting, reach(connection, writer.casting, PATIENCE_SECONDS) as client:
            return await self.ask(writer, client, PATIENCE_SECONDS)

    async def _note(self, call: Call) -> None:
        self._calls.append(call)
        self._missteps += call.missteps

    def _finished(self, draft: Draft, method: str) -> Explanation:
        citations, subject = list(map(Evidence.citation, draft.cited)), self._subject
        return Explanation(subject.keyword, draft.text, citations, subject.articles, method, datetime.now(UTC))

    def store(self, connection: Connection, writer: WriteExplanation | None) -> None:
        articles = {one.article.document_id: one.article for one in self._found}
        with explanations.holding(connection, list(articles.values())) as unchanged:
            if unchanged:
                explanations.keep(connection, self._subject, self._recipe, self.explanation, list(articles))
            if writer:
                missteps = self._missteps if unchanged else []
                record_consultation(connection, self._calls, missteps, list(articles), writer.casting, writer.recipe)
