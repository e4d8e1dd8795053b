"""The speeches of one debate."""

from schemas.debates import Debate, Turn
from store.database import Connection, named_sql, snapshot, storable

queries = named_sql("debates")


def debate(connection: Connection, id: str, offset: int, limit: int | None) -> Debate | None:
    with snapshot(connection):
        if not (about := queries.debate(connection, id=storable(id))):
            return None
        id, title, day, total = about
        rows = queries.turns(connection, id=id, offset=offset, limit=limit)
        turns = [Turn(**dict(zip(Turn.model_fields, row, strict=True))) for row in rows]
    return Debate(id=id, title=title, date=day, total=total, speeches=turns)
