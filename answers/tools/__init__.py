"""The research tools, each defined once. They know nothing of MCP, so an agent can call them directly."""

from collections.abc import Mapping
from typing import Any

from answers.resources import Resources
from answers.tools.debates import FETCH_DEBATE
from answers.tools.documents import FETCH_DOCUMENTS
from answers.tools.requirements import REQUIREMENTS
from answers.tools.results import Result
from answers.tools.searching import SEMANTIC_SEARCH, TEXT_SEARCH
from answers.tools.sources import LOOK_UP_SOURCE
from answers.tools.sql import SQL
from answers.tools.stories import STORIES
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import NotFoundError

TOOLS: tuple[Tool[Any, Any], ...] = (
    TEXT_SEARCH, SEMANTIC_SEARCH, SQL, FETCH_DEBATE, FETCH_DOCUMENTS, LOOK_UP_SOURCE, REQUIREMENTS, STORIES,
)  # fmt: skip


def tools_for(grant: Grant) -> dict[str, Tool[Any, Result]]:
    return {tool.name: tool for tool in TOOLS if tool.is_open_to(grant)}


def call(resources: Resources, grant: Grant, name: str, arguments: Mapping[str, object]) -> Result:
    """A call that fails raises a `KvarnError`, whose message tells a model how to correct it."""
    grant.require_reading()
    if name not in (tools := tools_for(grant)):
        raise NotFoundError(f"You have no tool called {name[:60]!r}. Your tools are: {', '.join(tools)}.")
    return tools[name].call(resources, grant, arguments)
