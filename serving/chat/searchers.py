"""Adds a search to the interests of whoever made it."""

import logging

import psycopg
from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from answers.chat import memory
from answers.resources import Resources
from schemas.access import Grant
from schemas.errors import KvarnError
from serving.access import browsers
from serving.access.callers import is_from_another_site

logger = logging.getLogger(__name__)


async def note_search(request: Request, resources: Resources, grant: Grant, person: str | None, query: str) -> None:
    """Costs an anonymous search nothing, and fails none."""
    is_known = browsers.COOKIE in request.cookies if grant.is_public else person
    if not is_known or not _is_own_doing(request, resources.settings.http_origins):
        return
    reader = memory.reader_of(grant, browsers.browser_key(request))
    try:
        label = None if grant.is_public else person
        await run_in_threadpool(memory.learn_from_search, resources.pool, reader, label, query)
    except (KvarnError, psycopg.Error) as error:  # whose message may quote the query
        logger.warning("A search could not be remembered: %s", type(error).__name__)


def _is_own_doing(request: Request, own_origins: list[str]) -> bool:
    """Another site may link to a search, but not choose the reader's interests. Over plain HTTP only Referer tells."""
    headers = request.headers
    if "origin" in headers:
        return not is_from_another_site(request, own_origins)
    if site := headers.get("sec-fetch-site"):
        return site in ("none", "same-origin")
    return "referer" not in headers or headers["referer"].partition("://")[2].startswith(f"{headers.get('host')}/")
