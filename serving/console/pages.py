"""Renders the console's templates. Every value is escaped, and only web addresses become links."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from serving.console.charts import columns

STATIC = Path(__file__).with_name("static")

templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    grant = getattr(request.state, "grant", None)
    return HTMLResponse(templates.get_template(template).render(request=request, grant=grant, **values), status)


def web_address(url: str | None) -> str | None:
    return url if url and url.lower().startswith(("http://", "https://")) else None


def document_path(id: str) -> str:
    return f"/documents/{quote(id, safe=':')}"


def pack_path(pack: str) -> str:
    return f"/tenders/{quote(pack, safe='')}"


def local(moment: datetime, format: str) -> str:
    return moment.astimezone().strftime(format)


def stretches(text: str, marks: Iterable[tuple[int, int]], offset: int = 0) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is marked. The marks count from `offset`, and may overlap."""
    reached = 0
    for start, end in sorted(marks):
        start, end = max(reached, start - offset), max(reached, end - offset)
        yield from ((text[reached:start], False), (text[start:end], True))
        reached = max(start, end)
    yield text[reached:], False


templates.filters |= {"web_address": web_address, "document_path": document_path}
templates.filters |= {"local": local, "number": "{:,}".format}
templates.globals |= {"pack_path": pack_path, "stretches": stretches, "columns": columns}
