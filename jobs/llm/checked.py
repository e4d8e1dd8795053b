"""Asks a model, checks the reply, and allows it one rewrite. Only a reply that has passed is cached or returned."""

import hashlib
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol

import yaml

from jobs.llm.formats import Shape, parse
from jobs.llm.prompt_files import Prompts
from jobs.llm.protocol import Messages, chat_request, length_of
from schemas.calls import Call, Misstep, MisstepKind, Reply
from schemas.errors import TooLongError
from schemas.models import Casting

PATIENCE_SECONDS = 300
MOST_MISSTEPS = 10
FINISHED = ("stop", "eos", "end_turn")
TURN_MARKER = re.compile(
    r"<[|｜]|</?(?:s|bos|eos|think|tool_call|tool_response|(?:start|end)_of_turn)>"
    r"|\[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS)\]"
)


class Completer(Protocol):
    """A server's model, or one that the caller calls itself.

    It raises `UnavailableError` when it is away, `TooLongError` past its window, `ToolsRefusedError` where it takes no
    tools, and `BadInputError` when it refuses a request for another reason.
    """

    async def complete(self, request: dict[str, Any], patience: float, prefix: str | None = None) -> Reply: ...


@dataclass(frozen=True)
class Form(Generic[Shape]):
    """What a reply must look like: for Kvarn, for a server that constrains, and for the model."""

    shape: type[Shape]
    schema: dict[str, Any]
    example: dict[str, Any]


@dataclass(frozen=True)
class Question(Generic[Shape]):
    """`hint` is advice that changes over time, so a cached reply is good whatever it was.

    `closing` follows the material, so that questions about one text share a prefix in the server's cache. If a
    `divisible` question's reply is cut off, it counts as too long at once, and the caller asks for less.
    """

    instructions: str
    material: str
    form: Form[Shape]
    check: Callable[[Shape], list[Misstep]]
    hint: str = ""
    closing: str = ""
    divisible: bool = False


@dataclass(frozen=True)
class Journal:
    """Where the accepted replies and the record of calls are kept."""

    recall: Callable[[bytes], Awaitable[str | None]]
    record: Callable[[Call], Awaitable[None]]


class Interview:
    """The questions about one document. An outage before the first reply raises at once. A later one is waited out."""

    def __init__(self, client: Completer, casting: Casting, prompts: Prompts, recipe: str, journal: Journal) -> None:
        self._client, self._casting, self._prompts = client, casting, prompts
        self._recipe, self._journal = recipe, journal
        self._patience = 0

    async def ask(self, question: Question[Shape]) -> Shape | None:
        """None when the rewrite fails too."""
        asked = filter(None, (self._recipe, question.instructions, question.material, question.closing))
        key = hashlib.sha256(json.dumps(list(asked)).encode()).digest()
        if kept := await self._journal.recall(key):
            value, missteps = self._judge(question, kept)
            if not missteps:
                return value
        return await self._consult(question, key, self._opening(question))

    async def _consult(self, question: Question[Shape], key: bytes, opening: Messages) -> Shape | None:
        value, first = await self._attempt(question, key, opening)
        if not first.missteps:
            return value
        if question.divisible and first.missteps[0].kind is MisstepKind.TRUNCATED:
            raise TooLongError("the reply was cut off")
        faults = self._prompts.fill("rewrite", faults="\n".join(f"- {misstep.detail}" for misstep in first.missteps))
        rewrite = _with_faults(opening, first, f"{faults}\n\n{self._form(question)}")
        try:
            value, second = await self._attempt(question, key, rewrite, rewrite=True)
        except TooLongError:
            if first.missteps[0].kind is MisstepKind.TRUNCATED:
                raise  # the window, not the model, cut the first reply short
            return None
        if _cut_by_window(first.reply, second.reply):
            raise TooLongError("the model's window leaves no room for the reply")
        return None if second.missteps else value

    async def _attempt(
        self, question: Question[Shape], key: bytes, messages: Messages, rewrite: bool = False
    ) -> tuple[Shape | None, Call]:
        request = chat_request(self._casting, messages, question.form.schema)
        reply = await self._client.complete(request, self._patience, question.material if question.closing else None)
        self._patience = PATIENCE_SECONDS
        value, missteps = (None, [fault]) if (fault := unfinished(reply)) else self._judge(question, reply.text)
        call = Call(key, reply, missteps[:MOST_MISSTEPS], length_of(messages), rewrite)
        await self._journal.record(call)
        return value, call

    def _judge(self, question: Question[Shape], text: str) -> tuple[Shape | None, list[Misstep]]:
        try:
            value = parse(text, self._casting.role.format, question.form.shape)
        except ValueError as error:
            return None, [Misstep(MisstepKind.MALFORMED, f"The reply cannot be read: {error}.")]
        return value, question.check(value)

    def _opening(self, question: Question[Shape]) -> Messages:
        """What all documents share comes first, where the server's prefix cache finds it."""
        material, how_to_reply = inert(question.material), [self._form(question), question.hint]
        if question.closing:
            parts = {"system": [question.instructions], "user": [material, question.closing, *how_to_reply]}
        else:
            parts = {"system": [question.instructions, *how_to_reply], "user": [material]}
        return [{"role": role, "content": "\n\n".join(filter(None, texts))} for role, texts in parts.items()]

    def _form(self, question: Question[Shape]) -> str:
        if self._casting.role.format == "yaml":
            return self._prompts.fill("yaml", example=yaml.safe_dump(question.form.example, sort_keys=False))
        return self._prompts.fill("json", example=json.dumps(question.form.example))


async def nothing_kept(key: bytes) -> None:
    """The `recall` of a journal that caches no reply."""


def unfinished(reply: Reply) -> Misstep | None:
    if reply.finish_reason in FINISHED:
        return None
    if reply.finish_reason == "content_filter":
        return Misstep(MisstepKind.REFUSED, "The server's content filter stopped the reply.")
    return Misstep(MisstepKind.TRUNCATED, f"The reply was cut off ({str(reply.finish_reason)[:20]}). Keep it shorter.")


def _cut_by_window(first: Reply, second: Reply) -> bool:
    """vLLM and llama.cpp take a prompt that barely fits, and stop at the window: the sooner, the longer the prompt."""
    both_cut = first.finish_reason == second.finish_reason == "length"
    return both_cut and (second.completion_tokens or 0) < (first.completion_tokens or 0)


def _with_faults(opening: Messages, first: Call, faults: str) -> Messages:
    """A reply that was cut off or unreadable is left out: a model copies it, or whatever stands in its place."""
    system, user = opening
    if first.missteps[0].kind in (MisstepKind.TRUNCATED, MisstepKind.MALFORMED, MisstepKind.REFUSED):
        return [system, {"role": "user", "content": f"{user['content']}\n\n{inert(faults)}"}]
    draft = {"role": "assistant", "content": inert(first.reply.text)}
    return [system, user, draft, {"role": "user", "content": inert(faults)}]


def inert(text: str) -> str:
    """Servers read a chat template's markers, such as <|im_end|> or [INST], in a message too."""
    return TURN_MARKER.sub(lambda marker: f"{marker[0][0]} {marker[0][1:]}", text)
