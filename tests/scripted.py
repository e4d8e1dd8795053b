"""A model server that does as it is told. It injects faults and latency, and is no evidence of quality."""

import asyncio
import inspect
import json
import re
import socket
import threading
import time

from aiohttp import web

MODEL = "scripted"


def material(request):
    return next(message["content"] for message in request["messages"] if message["role"] == "user")


def sentences_in(request):
    return re.findall(r"^\[\d+\] (.*)$", material(request), re.MULTILINE)


def truthful(request, **changes):
    """Says the document's last sentence again."""
    if not (sentences := sentences_in(request)):
        return {"summary": material(request).split("\n\n")[-1]} | changes
    if material(request).startswith("Keyword: "):
        return {"explanation": sentences[-1], "sentences": [len(sentences)]} | changes
    argument = {"kind": "claim", "text": sentences[-1], "sentences": [len(sentences)]}
    return {"summary": sentences[-1], "arguments": [argument], "tags": ["trafik"]} | changes


def pointing(request, word="shall"):
    """Points at the clauses that have the word, or as the classifier calls the file a specification."""
    if not (clauses := re.findall(r"^\[(\d+)\] (.*)$", material(request), re.MULTILINE)):
        return {"type": "specification"}
    return {"delivery": [int(number) for number, text in clauses if word in text]}


def completion(content, finish_reason="stop", prompt_tokens=100, completion_tokens=20, **message):
    choice = {"message": {"role": "assistant", "content": content} | message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return web.json_response({"choices": [choice], "usage": usage})


def calling(*calls):
    """Each is a tool's name and its arguments, as a dict or as the text to send."""
    sent = [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in calls]
    tool_calls = [{"id": "x", "type": "function", "function": {"name": n, "arguments": a}} for n, a in sent]
    return completion(None, "tool_calls", tool_calls=tool_calls)


def results_in(request):
    """What the assistant's tools have given, whichever way the request shows it."""
    given = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    return list(map(json.loads, given or re.findall(r"^Result: (.*)$", material(request), re.MULTILINE)))


def error(status, message="no", **headers):
    return web.json_response({"error": {"message": message}}, status=status, headers=headers)


class ScriptedServer:
    """`script` gets each request, and gives a dict or text to reply with, or a whole response."""

    def __init__(self, script=truthful, latency=0, slots=10_000, key=None, port=0):
        self.script, self.latency, self.key = script, latency, key
        self.requests, self.served = [], []
        self._slots = asyncio.Semaphore(slots)
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, bool(port))
        self._socket.bind(("127.0.0.1", port))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"
        self._loop, self._runner = asyncio.new_event_loop(), None
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def start(self):
        """Until now, connections are refused."""
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self._runner:
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
        self._loop.close()
        self._socket.close()

    async def _listen(self):
        app = web.Application(middlewares=[self._guard], client_max_size=2**26)
        app.add_routes([web.get("/v1/models", self._models), web.post("/v1/chat/completions", self._chat)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket, backlog=2048).start()

    @web.middleware
    async def _guard(self, request, handler):
        given = request.headers.get("Authorization")
        return (
            error(401, f"Incorrect key: {given}")
            if self.key and given != f"Bearer {self.key}"
            else await handler(request)
        )

    async def _models(self, _):
        return web.json_response({"data": [{"id": MODEL}]})

    async def _chat(self, request):
        self.requests.append(body := await request.json())
        async with self._slots:
            started = time.monotonic()
            await asyncio.sleep(self.latency)
            reply = self.script(body)
            reply = await reply if inspect.isawaitable(reply) else reply
            self.served.append((started, time.monotonic()))
        if isinstance(reply, web.StreamResponse):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply))
