"""A model's calls of tools, whether its server has parsed them or left them in the text."""

import json
import re
from contextlib import suppress
from itertools import islice

from schemas.calls import ToolCall

LONGEST_ARGUMENTS = 6000
MOST_IN_TEXT = 20
OPENING = re.compile(
    r'\{\s*"(?:name|tool|function|arguments)"\s*:|(?:<function=|\[TOOL_CALLS\])(\w+)(?:>|\[ARGS\])?\s*(?=\{)'
)
MARKER = re.compile(r"<\|?(?:tool_call|python_tag)|<function=|\[TOOL_CALLS\]")
DECODER = json.JSONDecoder(strict=False)
UNREADABLE = ToolCall("", None)


def read_call(sent: object) -> ToolCall:
    """As OpenAI's protocol has it, or as the chat templates of Qwen, Llama and Mistral do."""
    if not isinstance(sent, dict):
        return UNREADABLE
    call = sent["function"] if isinstance(sent.get("function"), dict) else sent
    name = call.get("name") or call.get("tool")
    arguments = _arguments(call.get("arguments") or call.get("parameters") or {})
    return ToolCall(name, arguments) if isinstance(name, str) else UNREADABLE


def calls_in(text: str) -> list[ToolCall]:
    """What only starts as a call is a broken one, so that it never passes for an answer."""
    calls, end = [], 0
    for opening in islice(OPENING.finditer(text), MOST_IN_TEXT):
        if opening.start() >= end:
            try:
                sent, end = DECODER.raw_decode(text, opening.end() if opening[1] else opening.start())
                calls.append(ToolCall(opening[1], _arguments(sent)) if opening[1] else read_call(sent))
            except (ValueError, RecursionError):
                calls.append(UNREADABLE)
    return calls or ([UNREADABLE] if MARKER.search(text) else [])


def _arguments(sent: object) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        arguments = DECODER.decode(sent) if isinstance(sent, str) else sent
        written = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
        if isinstance(arguments, dict) and len(written.encode()) <= LONGEST_ARGUMENTS and _is_flat(arguments):
            return arguments
    return None


def _is_flat(value: object, depth: int = 3) -> bool:
    inner = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return all(depth and _is_flat(item, depth - 1) for item in inner)
