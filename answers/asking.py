"""The one path from a question to a checked answer."""

import asyncio
from collections.abc import Callable

from answers.guards.register import Register
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import Answer, Finding


async def ask(
    resources: Resources, grant: Grant, question: str, on_finding: Callable[[Finding], None] = lambda _: None
) -> Answer:
    from answers.builtin import build_answer

    grant.require_reading()
    return await asyncio.to_thread(build_answer, resources, grant, question, Register())
