"""Who is known by name in a realm."""

from store.database import Connection, named_sql

queries = named_sql("roster")


def names(connection: Connection, realm: str) -> list[str]:
    return [name for (name,) in queries.names(connection, realm=realm)]
