"""The text index: writing a document's terms, and reading which documents hold an entry."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.results import Terms
from store.database import Connection, named_sql

queries = named_sql("text_index")


class Collection(NamedTuple):
    """Postings that were read under one `version` still hold, but for documents that have since been removed."""

    documents: int
    mean_length: float
    version: str


class Postings(NamedTuple):
    """Documents by their numbers in the index, and their lengths in words."""

    numbers: NDArray[np.int64]
    lengths: NDArray[np.int64]


def write_terms(connection: Connection, terms: Mapping[str, Terms]) -> None:
    """Makes documents findable by their words, speakers and parties. Their rows in `texts` must exist."""
    rows = [
        {"document_id": document_id, "words": found.words, "entries": found.entries, "length": found.length}
        for document_id, found in terms.items()
    ]
    queries.add_terms(connection, rows)
    queries.add_labels(connection, ids=list(terms))


def collection(connection: Connection) -> Collection:
    return Collection(*queries.collection(connection))


def postings(connection: Connection, lookups: list[list[str]]) -> list[Postings]:
    """For each list of tsqueries, the documents that match any of them."""
    rows = connection.execute(queries.postings.sql, {"lookups": list(map(" ".join, lookups))}, binary=True)
    packed = (np.frombuffer(matches or b"", ">i8") for (matches,) in rows)
    return [Postings(own >> 24, own & 0xFFFFFF) for own in packed]
