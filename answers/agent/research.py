"""The rounds in which a model calls tools and then writes a draft. Private names in all text here are hidden."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from answers.agent.brief import Brief
from answers.agent.cast import Cast, Player
from answers.agent.history import History
from answers.agent.toolbox import Step
from jobs.llm.checked import inert
from jobs.llm.client import ToolsRefusedError
from jobs.llm.protocol import Messages, chat_request, length_of
from jobs.llm.shapes import object_of
from jobs.llm.tool_calls import calls_in
from schemas.answers import Finding
from schemas.calls import CHARACTERS_PER_TOKEN, Call, Misstep, MisstepKind, Reply, ToolCall
from schemas.errors import TooLongError
from schemas.search import LONGEST_QUERY
from store.database import storable

MOST_ROUNDS = 20
MOST_CALLS = 5  # in one round
MOST_IDLE_ROUNDS = 3  # in a row, with nothing but broken or repeated calls
RESEARCH_SECONDS = 180
ROOM = 48_000  # characters for results, until a server says that its window is smaller
NO_ANSWER = "NO_ANSWER"
ANSWER = "answer"
TOO_MANY = Misstep(MisstepKind.BROKEN_TOOL_CALL, f"Only the first {MOST_CALLS} calls of a round are run.")

Request = dict[str, Any]


class Research:
    def __init__(self, brief: Brief, player: Player, cast: Cast, on_finding: Callable[[Finding], None]) -> None:
        self.player, self._brief, self._toolbox, self._on_finding = player, brief, cast.toolbox, on_finding
        self._prompts, self._log, self._casting = player.prompts, player.log, player.casting
        self._veil, self._history = cast.veil, History(ROOM)
        self._takes_tools = True

    async def draft(self) -> Reply:
        """If the model stops with nothing looked up, the server searches for it. The last round has no tools."""
        try:
            if reply := await self._look_things_up():
                return reply
        except TooLongError:  # the window may still hold results with no list of tools beside them
            self._history.room = ROOM
        if not self._has_looked():
            await self._use([ToolCall("semantic_search", {"query": self._brief.question[:LONGEST_QUERY]})])
        return await self.write()

    async def write(self) -> Reply:
        """From what has been found, with no rounds."""
        return await self._ask(lambda: chat_request(self._casting, self._to_write(), None))

    def take_in(self, steps: list[Step]) -> None:
        """Whoever hears of a finding does so in a callback of its own, and cannot disturb the research."""
        self._history.rounds.append(steps)
        for finding in filter(None, (step.finding for step in steps)):
            asyncio.get_running_loop().call_soon(self._on_finding, finding)

    async def rewrite(self, faults: Sequence[str], prompt: str = "research_rewrite") -> Reply:
        """Of the latest reply."""
        draft = self._veil.hide(storable(self._log.calls[-1].reply.text))
        listed = "\n".join(f"- {fault}" for fault in faults)
        demand = self._prompts.fill(prompt, faults=listed, no_answer=NO_ANSWER)
        turns = [{"role": "assistant", "content": inert(draft) or "…"}, {"role": "user", "content": inert(demand)}]
        return await self._ask(lambda: chat_request(self._casting, self._to_write() + turns, None), rewrite=True)

    async def _look_things_up(self) -> Reply | None:
        """The draft, if the model goes on to write one by itself."""
        deadline, idle = time.monotonic() + RESEARCH_SECONDS, 0
        while len(self._log.calls) < MOST_ROUNDS - 1 and idle < MOST_IDLE_ROUNDS and time.monotonic() < deadline:
            reply = await self._next_step()
            meant = reply.tool_calls or calls_in(reply.text)
            if not (calls := [call for call in meant if call.name != ANSWER]):
                return reply if self._takes_tools and self._has_looked() and reply.text.strip() and not meant else None
            steps = await self._use(calls[:MOST_CALLS])
            self._log.blame([step.misstep for step in steps if step.misstep] + [TOO_MANY] * (len(calls) > MOST_CALLS))
            idle = 0 if any(step.finding for step in steps) else idle + 1
        return None

    async def _next_step(self) -> Reply:
        if self._takes_tools:
            try:
                return await self._ask(self._with_tools)
            except ToolsRefusedError:
                self._takes_tools = False
        return await self._ask(self._for_an_action)

    async def _use(self, calls: Sequence[ToolCall]) -> list[Step]:
        steps = [await asyncio.to_thread(self._toolbox.use, call) for call in calls]
        self.take_in(steps)
        return steps

    async def _ask(self, build: Callable[[], Request], rewrite: bool = False) -> Reply:
        """With less and less of the history, until it fits."""
        while True:
            request = build()
            if self._overflows(request) and self._shrink():
                continue
            try:
                reply = await self.player.complete(request, prefix=self._brief.question)
            except TooLongError:
                if self._shrink():
                    continue
                raise
            self._log.calls.append(Call(b"", reply, [], length_of(request["messages"]), rewrite))
            return replace(reply, text=storable(reply.text))

    def _shrink(self) -> bool:
        """The longer part gives way first. The question stands twice in a request."""
        is_wordy = len(self._brief.text + self._brief.question) > len(self._history.as_text())
        return (is_wordy and self._brief.shrink()) or self._history.shrink() or self._brief.shrink()

    def _overflows(self, request: Request) -> bool:
        """The window of a vLLM that Kvarn starts is known beforehand."""
        model, role = self._casting.model, self._casting.role
        tokens = len(json.dumps(request, ensure_ascii=False)) / CHARACTERS_PER_TOKEN + role.max_tokens
        return not model.urls and tokens > model.vllm.context_tokens

    def _has_looked(self) -> bool:
        return any(step.finding for steps in self._history.rounds for step in steps)

    def _with_tools(self) -> Request:
        messages = self._opening() + self._history.as_tool_messages()
        offered = [{"type": "function", "function": tool} for tool in self._toolbox.offered]
        return chat_request(self._casting, messages, None) | {"tools": offered}

    def _for_an_action(self) -> Request:
        offered = "\n".join(json.dumps(tool, ensure_ascii=False) for tool in self._toolbox.offered)
        choice = self._prompts.fill("research_action", tools=offered)
        action = object_of(
            tool={"type": "string", "enum": [*self._toolbox.names, ANSWER]},
            arguments={"type": "object", "additionalProperties": True},
        )
        return chat_request(self._casting, self._opening(self._history.as_text(), choice), action)

    def _to_write(self) -> Messages:
        closing = self._prompts.fill(self._brief.closing, question=inert(self._brief.question))
        return self._opening(self._history.as_text(), closing)

    def _opening(self, *parts: str) -> Messages:
        said = "\n\n".join(filter(None, (self._brief.text, *parts)))
        return [{"role": "system", "content": self._brief.instructions}, {"role": "user", "content": said}]
