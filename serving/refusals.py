"""How an error becomes an answer: JSON for a program, and a page for a person."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from schemas.access import Grant
from schemas.errors import BadInputError, ExpiredError, ForbiddenError, KvarnError, NotFoundError
from serving.console.pages import page
from store.database import storable

UNAVAILABLE = "Kvarn cannot do that just now. Try again in a while."
# Their own messages are for the operator, and can name a server, a file or the reason for a failure.
FOR_OTHERS = {HTTPStatus.SERVICE_UNAVAILABLE: UNAVAILABLE, HTTPStatus.NOT_FOUND: "Nothing has this id or name."}
NOT_JSON = "send it as JSON, with `Content-Type: application/json`"
STATUSES: dict[type[KvarnError], HTTPStatus] = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    ForbiddenError: HTTPStatus.FORBIDDEN,
    ExpiredError: HTTPStatus.GONE,
    BadInputError: HTTPStatus.BAD_REQUEST,
    KvarnError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def explain_refusals(app: FastAPI) -> None:
    @app.exception_handler(KvarnError)
    def refused(request: Request, error: KvarnError) -> Response:
        status = next(code for kind, code in STATUSES.items() if isinstance(error, kind))
        detail = str(error) if request.state.grant.sees_everything else FOR_OTHERS.get(status, str(error))
        return refusal(request, status, detail)

    @app.exception_handler(HTTPException)
    async def turned_away(request: Request, error: HTTPException) -> Response:
        if wants_page(request):
            return refusal(request, error.status_code, error.detail)
        return await http_exception_handler(request, error)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        """The input is not sent back: it can be large, or no valid JSON."""
        faults = [
            {"type": f["type"], "loc": list(map(_plain, f["loc"])), "msg": storable(f["msg"])}
            for f in error.errors()[:20]
        ]
        if isinstance(error.body, bytes):  # as `curl -d` sends it
            faults[0]["msg"] = NOT_JSON
        if wants_page(request):
            return refusal(request, 422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in faults))
        return JSONResponse({"detail": faults}, 422)


def refusal(request: Request, status: int, detail: str) -> Response:
    if wants_page(request):
        return page(request, "error.html", status, heading=HTTPStatus(status).phrase, detail=storable(detail))
    return JSONResponse({"detail": storable(detail)}, status)


def told_to(grant: Grant, error: KvarnError) -> str:
    """The error's words where there is no status to go with them: in a stream of events, or in a tool's result."""
    return str(error) if grant.sees_everything or isinstance(error, BadInputError) else UNAVAILABLE


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/v1/")


def _plain(step: int | str) -> int | str:
    return storable(step) if isinstance(step, str) else step
