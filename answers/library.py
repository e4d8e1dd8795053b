"""Documents and debates, for those who may see them."""

from schemas.access import Grant
from schemas.debates import Debate
from schemas.errors import NotFoundError
from schemas.kinds import Kind
from schemas.search import Shown
from store import debates
from store.database import Connection
from store.lookup import look_up


def document(connection: Connection, grant: Grant, id: str) -> Shown:
    """An id tells its kind, so a refusal says nothing of whether the document exists."""
    grant.require_reading(*(kind for kind in Kind if id.strip().startswith(f"{kind}:")))
    shown = look_up(connection, id, grant.kinds)
    return shown if grant.sees_everything else shown.model_copy(update={"notice": None})  # it can tell of a failure


def debate(connection: Connection, grant: Grant, id: str, offset: int = 0, limit: int | None = None) -> Debate:
    """In the order of speaking. `id` is the debate's, or that of any speech in it."""
    grant.require_reading(Kind.SPEECH)
    if not (found := debates.debate(connection, id.strip(), offset, limit)):
        raise NotFoundError(f"No debate has the id {id}. Give a speech's debate_id, or the id of one of its speeches.")
    return found
