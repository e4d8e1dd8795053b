"""Explains a keyword on first use, and keeps the explanation until its articles change."""

import asyncio
import time
from dataclasses import replace

from cachetools import LRUCache

from answers.agent.cast import Player
from answers.news.composition import PATIENCE_SECONDS, Composition
from answers.news.keywords import find_subject
from jobs.keywords.explaining import BUILTIN_RECIPE, WriteExplanation
from jobs.llm.prompt_files import Prompts
from jobs.privacy import Veil
from schemas.access import Grant
from schemas.keywords import Explanation
from schemas.kinds import Kind
from schemas.settings import Settings
from store import explanations
from store.database import Connection, connect
from store.keywords import Subject
from store.pool import Pool

IN_PASSING_SECONDS, REST_SECONDS = 10, 600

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
    """For a chat's turn. It holds no thread or connection while the model writes, so it can be cancelled.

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
    pool: Pool, composition: Composition, key: tuple[str, str], writer: WriteExplanation, player: Player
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
) -> Explanation | Composition:
    with pool.connection() as connection:
        kept = explanations.kept(connection, subject)
        if kept and (not writer or kept.recipe == writer.recipe):
            return kept.explanation
        composition = Composition(connection, subject)
        if veil.hide(composition.words) == composition.words:
            return composition
        return kept.explanation if kept else composition.write(connection, None)


def _store(pool: Pool, composition: Composition, writer: WriteExplanation | None) -> None:
    with pool.connection() as connection:
        composition.store(connection, writer)


def _without_writing(connection: Connection, typed: str) -> Explanation:
    """The one that is kept, or else the built-in."""
    subject = find_subject(connection, typed)
    if kept := explanations.kept(connection, subject):
        return replace(kept.explanation, notice=None)
    return Composition(connection, subject).explanation
