"""What a server-built answer asks of the store besides search. A document goes by its number in the text index."""

from store.database import Connection, named_sql

queries = named_sql("questions")


def pack_members(connection: Connection, packs: list[str]) -> list[int]:
    return [number for (number,) in queries.pack_members(connection, packs=packs)]


def titles(connection: Connection, numbers: list[int]) -> dict[int, str]:
    return dict(queries.titles(connection, numbers=numbers))


def numbers_of(connection: Connection, ids: list[str]) -> list[int]:
    return [number for (number,) in queries.numbers_of(connection, ids=ids)]
