"""A server's OpenAI embeddings endpoint. No answer is used before it is checked."""

import asyncio
import threading
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import aiohttp
import numpy as np
from more_itertools import chunked
from pydantic import BaseModel, ValidationError

from jobs.embedding.batching import Floats, unit
from jobs.llm.protocol import Answer
from jobs.llm.servers import Fleet, Server
from jobs.llm.transport import call, new_session
from schemas.embedding import EmbeddingChoice
from schemas.errors import BadInputError, SetupError, UnavailableError

TEXTS_PER_REQUEST, SLOTS = 32, 8
PASSAGE_SECONDS, QUERY_SECONDS = 120, 10  # for one answer
PATIENCE_SECONDS = 5  # with no answer to any request, before work is handed back
OVERLOADED = (408, 429, 529)
MAYBE_OWN_FAULT, DOUBTS_TO_GIVE_UP = (200, 400, 413, 422, 500), 3

Result = TypeVar("Result")


class _Row(BaseModel):
    index: int
    embedding: list[float]


class _Rows(BaseModel):
    data: list[_Row]


class _Listed(BaseModel):
    id: str
    owned_by: str | None = None
    aliases: list[str] = []


class _Listing(BaseModel):
    data: list[_Listed]


class Endpoint:
    """`dimensions` is what a vector must have, once that is known. Any number of threads may call."""

    def __init__(self, choice: EmbeddingChoice) -> None:
        self.dimensions = choice.dimensions
        self._choice, self._fleet, self._answered_at = choice, Fleet(), 0.0
        self._loop = _loop()
        self._fleet.replace({str(choice.url): SLOTS})

    @property
    def problem(self) -> str | None:
        return (problem := self._fleet.problem) and f"embedding_url: {problem}"

    def embed(self, texts: Sequence[str], hurried: bool) -> Floats:
        """Unit vectors. Someone waits for a `hurried` call, so it does not wait for the server."""
        timeout, patience = (QUERY_SECONDS, 0) if hurried else (PASSAGE_SECONDS, PATIENCE_SECONDS)
        try:
            return self._wait_for(self._embed_all(texts, timeout, patience))
        except UnavailableError as error:
            advice = " Searching in text mode works without it." if hurried else ""
            raise UnavailableError(f"embedding_url: {str(error).rstrip('.')}.{advice}") from None

    def inspect(self, longest: tuple[str, str]) -> int:
        """The model's own dimensions. `longest` fill the window and differ at the end alone.

        Raises `SetupError` for a wrong key, name or window, and `UnavailableError` if the server is away.
        """
        try:
            return self._wait_for(self._inspect(longest))
        except (UnavailableError, TimeoutError) as error:
            cause = str(error) or f"is slow: no answer within {QUERY_SECONDS} s"
            raise UnavailableError(f"embedding_url: {self._choice.url} {cause}") from None

    def _wait_for(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _embed_all(self, texts: Sequence[str], timeout: float, patience: float) -> Floats:
        async with new_session() as session:
            parts = chunked(texts, TEXTS_PER_REQUEST)
            tasks = [asyncio.create_task(self._embed(session, part, timeout, patience)) for part in parts]
            try:
                return np.concatenate(await asyncio.gather(*tasks))
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    async def _embed(self, session: aiohttp.ClientSession, texts: list[str], timeout: float, patience: float) -> Floats:
        """It is the texts' fault only if the server, time after time, refuses them and takes another."""
        started, doubts = time.monotonic(), 0
        while True:
            async with self._fleet.slot(max(started, self._answered_at) + patience - time.monotonic()) as server:
                try:
                    answer = await self._post(session, texts, timeout)
                    vectors = self._kept(_vectors(answer, len(texts)))
                except ValueError as fault:
                    doubts = await self._doubt(session, server, answer, str(fault), doubts)
                except UnavailableError as error:
                    server.set_back(str(error), overloaded=False)
                except TimeoutError:
                    server.set_back(f"is slow: no answer within {timeout} s", overloaded=True)
                else:
                    server.answered()
                    self._answered_at = time.monotonic()
                    return vectors

    async def _doubt(
        self, session: aiohttp.ClientSession, server: Server, answer: Answer, fault: str, doubts: int
    ) -> int:
        if answer.status in MAYBE_OWN_FAULT and not (answer.retry_after or server.paused):
            with suppress(ValueError, UnavailableError, TimeoutError):
                self._kept(_vectors(await self._post(session, ["Hello."], QUERY_SECONDS), 1))
                if doubts + 1 >= DOUBTS_TO_GIVE_UP:
                    raise BadInputError(f"embedding_url: {server.url} takes other texts, but to these it {fault}")
                await asyncio.sleep(0.2)
                return doubts + 1
        server.set_back(fault, answer.status in OVERLOADED, answer.retry_after)
        return 0

    def _kept(self, vectors: Floats) -> Floats:
        kept = vectors[:, : self._choice.dimensions]
        self.dimensions = self.dimensions or kept.shape[1]
        if kept.shape[1] != self.dimensions:
            raise ValueError(f"gives vectors of {vectors.shape[1]} numbers, and the store has {self.dimensions}")
        if not kept.any(1).all():
            raise ValueError("gives a vector of zeros")
        return unit(kept)

    async def _inspect(self, longest: tuple[str, str]) -> int:
        choice = self._choice
        async with new_session() as session:
            short = await self._post(session, ["Hello."], QUERY_SECONDS)
            if short.status in (401, 403):
                state = "wrong" if choice.api_key else "missing"
                raise SetupError(f"embedding_api_key is {state}: {choice.url} {short.complaint}")
            dimensions = _required(short, 1, f"embedding_model: asked for {choice.model}, {choice.url}").shape[1]
            await self._check_llama_cpp_name(session)
            too_long = "embedding_passage_tokens: set it lower, or name the model's embedding_tokenizer."
            label = f"{too_long} Given the longest passage, {choice.url}"
            first, second = _required(await self._post(session, list(longest), QUERY_SECONDS), 2, label)
        if np.allclose(first, second, rtol=0, atol=1e-7):
            raise SetupError(f"{label} does not read its end.")
        return int(dimensions)

    async def _check_llama_cpp_name(self, session: aiohttp.ClientSession) -> None:
        """It answers to any name. Other servers refuse a wrong one, and may not list their embedding models."""
        choice = self._choice
        answer = await call(session, f"{choice.url}/models", choice.api_key, QUERY_SECONDS)
        with suppress(ValidationError):
            listing = [row for row in _Listing.model_validate_json(answer.body).data if row.owned_by == "llamacpp"]
            names = [name for row in listing for name in (row.id, *row.aliases)]
            if names and choice.model not in names:
                raise SetupError(f"embedding_model: {choice.url} has no model {choice.model}. It has {names[0]}.")

    async def _post(self, session: aiohttp.ClientSession, texts: list[str], timeout: float) -> Answer:
        request = {"model": self._choice.model, "input": texts, "encoding_format": "float"}
        return await call(session, f"{self._choice.url}/embeddings", self._choice.api_key, timeout, request)


def _vectors(answer: Answer, count: int) -> Floats:
    """In the order of the texts. The `ValueError` says what the server does wrong."""
    if answer.status != 200:
        raise ValueError(answer.complaint)
    try:
        rows = sorted(_Rows.model_validate_json(answer.body).data, key=lambda row: row.index)
    except ValidationError:
        raise ValueError("answers with something else than embeddings") from None
    if [row.index for row in rows] != list(range(count)):
        raise ValueError(f"does not give one vector for each of {count} texts")
    if len({len(row.embedding) for row in rows}) != 1 or not rows[0].embedding:
        raise ValueError("gives vectors that are empty or differ in size")
    vectors = np.array([row.embedding for row in rows], np.float32)
    if not np.isfinite(np.linalg.norm(vectors, axis=1)).all():
        raise ValueError("gives numbers that are not finite")
    return vectors


def _required(answer: Answer, count: int, label: str) -> Floats:
    """llama.cpp answers 501 where it is not started for embeddings."""
    if answer.status in OVERLOADED or (answer.status >= 500 and answer.status != 501 and not answer.says_too_long):
        raise UnavailableError(answer.complaint)
    try:
        return _vectors(answer, count)
    except ValueError as fault:
        raise SetupError(f"{label} {fault}") from None


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for all threads, so that they share a server's slots and its back-off."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="embedding endpoint", daemon=True).start()
    return loop
