"""The OpenAI protocol as vLLM, llama.cpp and hosted providers speak it: what is sent, and what an answer means."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from jobs.llm.tool_calls import read_call
from schemas.calls import Reply
from schemas.models import Casting

Messages = list[dict[str, Any]]

SERVER_GAVE_UP = ("abort", "error")  # as when vLLM is stopped or paused
TOO_LONG = re.compile(r"context[ _](length|size|window)|max_model_len|too (long|large|many tokens)", re.IGNORECASE)
THINKING = re.compile(r"\A(?:\s*<think>)?(.*?)</think>|\A\s*<think>(.*)", re.DOTALL)
KEY_LIKE = re.compile(r"\bsk-[\w*.-]+|\S*\*{3,}\S*")


def chat_request(casting: Casting, messages: Messages, schema: dict[str, Any] | None) -> dict[str, Any]:
    """With no schema, the reply is prose."""
    role = casting.role
    request: dict[str, Any] = {"temperature": role.temperature, "seed": role.seed, "max_tokens": role.max_tokens}
    if schema and role.format == "schema":
        constraint = {"name": casting.name, "strict": True, "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": constraint}
    chosen = {name: value for name, value in (request | role.parameters).items() if name not in role.omit}
    return chosen | {"model": casting.model.name, "messages": messages}


def length_of(messages: Messages) -> int:
    return sum(len(message["content"]) for message in messages)


@dataclass(frozen=True)
class Answer:
    """An HTTP answer. The key is struck from its body, since servers quote it in their errors."""

    status: int
    body: str
    retry_after: float
    seconds: float

    @property
    def complaint(self) -> str:
        try:
            error = json.loads(self.body)
            message = str(error.get("error", error)["message"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            message = self.body
        return f"answers {self.status}: {KEY_LIKE.sub('[key]', ' '.join(message[:300].split()))}"

    @property
    def says_too_long(self) -> bool:
        return self.status == 413 or (self.status in (400, 422, 500) and bool(TOO_LONG.search(self.body)))


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None  # vLLM
    reasoning_content: str | None = None  # llama.cpp
    tool_calls: list[object] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(None, ge=0, lt=2**31)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_reply(answer: Answer) -> Reply:
    """Raises ValueError for what is no chat completion. Reasoning is set apart, also where the server has not."""
    try:
        completion = _Completion.model_validate(json.loads(answer.body))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    if choice.finish_reason in SERVER_GAVE_UP:
        raise ValueError("the server did not let the model finish")
    text, reasoning = choice.message.content or "", choice.message.reasoning or choice.message.reasoning_content
    if not text.lstrip().startswith("{") and (thought := THINKING.match(text)):
        text, reasoning = text[thought.end() :], (thought[1] or thought[2] or "").strip()
    cost = (usage.prompt_tokens, usage.completion_tokens, answer.seconds)
    calls = tuple(map(read_call, choice.message.tool_calls or ()))
    return Reply(text, reasoning or None, choice.finish_reason, *cost, calls)
