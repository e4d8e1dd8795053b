"""MCP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from answers.resources import Resources


def attach(app: FastAPI, resources: Resources):  # type: ignore[no-untyped-def]
    """Adds /mcp, and returns what must be entered for as long as the app runs."""

    @asynccontextmanager
    async def running() -> AsyncIterator[None]:
        yield

    return running()
