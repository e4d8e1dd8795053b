"""The API's description, and a page to read and try it on that needs no network."""

from importlib.resources import files
from typing import Any, Literal

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse

from schemas.events import Event
from serving.access.headers import POLICY
from serving.console.pages import STATIC

router = APIRouter(include_in_schema=False)

VIEWER = files("fastapi_swagger.resources")
VIEWER_POLICY = f"{POLICY.decode()}; img-src 'self' data:"  # its icons are in its style sheet
ABOUT = """Speeches, news and tender documents as checked, searchable rows.

On loopback no token is needed. Elsewhere, make one with `kvarn token create NAME` and give it under *Authorize*."""
TAGS = {
    "events": "Send documents in.",
    "search": "Find them by words and by meaning.",
    "documents": "Read them whole.",
    "news": "Stories and keywords of articles.",
    "packs": "Tender packs, their requirements and the team's decisions.",
    "changes": "Follow what is new, changed and deleted.",
    "ask": "Put a question, and get a checked answer.",
    "chat": "Talk with the news assistant, and see or erase what it keeps.",
    "calculations": "Figures that the server computes.",
    "verify": "Check the figures and citations of your own text.",
    "sql": "Query the views, read-only.",
    "operations": "See what Kvarn is doing.",
}
REFUSAL = {
    "type": "object",
    "title": "Refusal",
    "properties": {"detail": {"type": "string", "description": "The cause, and what to do."}},
    "required": ["detail"],
}
REFUSALS = {
    "400": "The request is at fault.",
    "401": "A token is needed, or this one is not valid.",
    "403": "The token does not reach this far.",
    "404": "Nothing has this id.",
    "413": "The body is too large.",
    "429": "Too many requests. Try again after Retry-After seconds.",
    "503": "Postgres, Kafka or a model is away.",
}


def describe(app: FastAPI) -> None:
    app.include_router(router)
    app.description = ABOUT
    app.openapi_tags = [{"name": name, "description": about} for name, about in TAGS.items()]
    of_routes = app.openapi
    app.openapi = lambda: _completed(of_routes())  # type: ignore[method-assign]


@router.get("/docs")
def viewer() -> FileResponse:
    return FileResponse(STATIC / "docs.html", headers={"Content-Security-Policy": VIEWER_POLICY})


@router.get("/docs/{name}")
def viewer_file(name: Literal["swagger-ui-bundle.js", "swagger-ui.css"]) -> FileResponse:
    return FileResponse(str(VIEWER / name))


def _completed(description: dict[str, Any]) -> dict[str, Any]:
    """Adds what no route declares: the token and the refusals are the gate's, and events are parsed from bytes."""
    event = Event.model_json_schema(ref_template="#/components/schemas/{model}")
    components = description["components"]
    components["schemas"] = event.pop("$defs") | {"Event": event, "Refusal": REFUSAL} | components["schemas"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}, {}]
    for path, operations in description["paths"].items():
        for operation in operations.values():
            _list_refusals(path, operation)
    return description


def _list_refusals(path: str, operation: dict[str, Any]) -> None:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    applies = {"404": "{" in path, "413": "requestBody" in operation}
    for status, about in REFUSALS.items():
        if applies.get(status, True):
            operation["responses"].setdefault(status, {"description": about}).setdefault("content", content)
    operation["responses"] = dict(sorted(operation["responses"].items()))
