"""Writes one explanation of a keyword, in the articles' own words or by a model, and stores it."""

import asyncio
from collections.abc import Awaitable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime

from answers.agent.attention import attention
from answers.agent.models import reach, within
from jobs.keywords.evidence import Evidence, gather
from jobs.keywords.explaining import BUILTIN_RECIPE, SHOWN_SENTENCES, Draft, WriteExplanation, in_own_words
from jobs.llm.checked import Completer, Interview, Journal, nothing_kept
from schemas.calls import Call, Misstep, MisstepKind
from schemas.errors import BadInputError, UnavailableError
from schemas.keywords import Explanation
from store import explanations
from store.database import Connection
from store.keywords import Subject, articles_about
from store.model_calls import record_consultation
from store.model_servers import with_servers

PATIENCE_SECONDS = 45
READ_ARTICLES = 30
FALLBACK = Misstep(MisstepKind.FALLBACK, "The rewrite failed its checks too, so the built-in explanation stands.")


class Composition:
    """It starts with the built-in explanation. Nothing is stored if one of its articles has changed meanwhile."""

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
