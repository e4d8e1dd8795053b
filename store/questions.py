"""What an answer asks of the store besides search. A document goes by its number in the text index."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector

from schemas.results import Span
from store.database import Connection, named_sql

queries = named_sql("questions")


def pack_members(connection: Connection, packs: list[str]) -> list[int]:
    return [number for (number,) in queries.pack_members(connection, packs=packs)]


def titles(connection: Connection, numbers: list[int]) -> dict[int, str]:
    return dict(queries.titles(connection, numbers=numbers))


def numbers_of(connection: Connection, ids: list[str]) -> list[int]:
    return [number for (number,) in queries.numbers_of(connection, ids=ids)]


def passages_within(
    connection: Connection, stretches: list[tuple[str, Span]]
) -> dict[str, dict[str, NDArray[np.float32]]]:
    """For each document, the text and vector of each passage that reaches into one of the stretches."""
    bounds = {"starts": [span.start for _, span in stretches], "ends": [span.end for _, span in stretches]}
    found: dict[str, dict[str, NDArray[np.float32]]] = defaultdict(dict)
    for id, text, vector in queries.passages_within(connection, ids=[id for id, _ in stretches], **bounds):
        found[id][text] = HalfVector.from_binary(vector).to_numpy().astype(np.float32)
    return found
