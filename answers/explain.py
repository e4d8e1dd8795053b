"""Explains a keyword on first use, and keeps the explanation until its articles change."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

from answers.keywords import find_subject
from answers.models import reach
from jobs.keywords.evidence import Evidence, gather
from jobs.keywords.explaining import BUILTIN_RECIPE, SHOWN_SENTENCES, Draft, WriteExplanation, in_own_words
from jobs.llm.checked import Interview, Journal
from jobs.llm.prompt_files import Prompts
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

PATIENCE_SECONDS = 45
READ_ARTICLES = 30
FALLBACK = Misstep(MisstepKind.FALLBACK, "The rewrite failed its checks too, so the built-in explanation stands.")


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
        explanation = Composition(connection, subject).write(writer if has_turn else None)
    return explanation if has_turn else replace(explanation, notice="Another request has not finished writing it.")


def _without_writing(connection: Connection, typed: str) -> Explanation:
    """The one that is kept, or else the built-in."""
    subject = find_subject(connection, typed)
    if kept := explanations.kept(connection, subject):
        return replace(kept.explanation, notice=None)
    return Composition(connection, subject).builtin()


class Composition:
    """One writing of an explanation. Nothing is stored if one of its articles has changed meanwhile."""

    def __init__(self, connection: Connection, subject: Subject) -> None:
        self._connection, self._subject = connection, subject
        self._found = gather(subject.keyword, articles_about(connection, subject, READ_ARTICLES), SHOWN_SENTENCES)
        self._calls: list[Call] = []
        self._missteps: list[Misstep] = []
        if not self._found:
            raise BadInputError(f"The articles about {subject.keyword} have just been removed.")

    def builtin(self) -> Explanation:
        return self._finished(in_own_words(self._found), "builtin")

    def write(self, writer: WriteExplanation | None) -> Explanation:
        """A fallback is kept under the built-in recipe, so the model is asked again the next time."""
        explanation, recipe = self.builtin(), BUILTIN_RECIPE
        if writer:
            model = writer.casting.model.name
            try:
                explanation, recipe = self._finished(asyncio.run(self._ask(writer)), model), writer.recipe
            except (UnavailableError, BadInputError) as error:
                explanation = replace(explanation, notice=f"{model} wrote no explanation: {error}")
        self._store(explanation, recipe, writer)
        return explanation

    async def _ask(self, writer: WriteExplanation) -> Draft:
        async with reach(self._connection, writer.casting, PATIENCE_SECONDS) as client:
            journal = Journal(_nothing_kept, self._note)
            interview = Interview(client, writer.casting, writer.prompts, writer.recipe, journal)
            if draft := await writer.run(self._subject.keyword, self._found, interview):
                return draft
        self._missteps.append(FALLBACK)
        raise BadInputError("its reply failed the checks twice. See api.missteps.")

    async def _note(self, call: Call) -> None:
        self._calls.append(call)
        self._missteps += call.missteps

    def _finished(self, draft: Draft, method: str) -> Explanation:
        citations, subject = list(map(Evidence.citation, draft.cited)), self._subject
        return Explanation(subject.keyword, draft.text, citations, subject.articles, method, datetime.now(UTC))

    def _store(self, explanation: Explanation, recipe: str, writer: WriteExplanation | None) -> None:
        articles = {one.article.document_id: one.article for one in self._found}
        with explanations.holding(self._connection, list(articles.values())) as unchanged:
            if unchanged:
                explanations.keep(self._connection, self._subject, recipe, explanation, list(articles))
            if writer:
                missteps = self._missteps if unchanged else []
                record_consultation(
                    self._connection, self._calls, missteps, list(articles), writer.casting, writer.recipe
                )


async def _nothing_kept(key: bytes) -> None:
    """The explanation itself is what is kept, and it goes with its articles."""
