"""Keywords and their links to articles. Each goes by its key."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from schemas.keywords import READ_CHARACTERS, Article, Keyword, Listed
from store.database import Connection, copy_rows, named_sql

queries = named_sql("keywords")

LIKE_SIGN = re.compile(r"[\\%_]")


@dataclass(frozen=True)
class Subject:
    """A keyword, how many articles have it, and the ids of some. `basis` changes whenever the articles do."""

    keyword: str
    key: str
    articles: int
    document_ids: list[str]
    basis: str


def write_keywords(connection: Connection, keywords: Mapping[str, Sequence[Keyword]]) -> None:
    if rows := [(id, *keyword) for id, found in keywords.items() for keyword in found]:
        copy_rows(connection, "keywords", {"document_id": "text", "keyword": "text", "key": "text"}, rows)


def matching(connection: Connection, parts: Sequence[str], limit: int) -> list[Listed]:
    """Keys that are these parts with anything between them, those of the most articles first."""
    pattern = "%".join(LIKE_SIGN.sub(r"\\\g<0>", part) for part in parts)
    values = {"pattern": pattern, "pieces": [part for part in parts if len(part) > 1], "limit": limit}
    with connection.transaction():
        queries.count_in_order(connection)
        return [Listed(*row) for row in connection.execute(queries.matching.sql, values, prepare=False)]


def keywords_of(connection: Connection, document_id: str, most: int | None = None) -> list[str]:
    return [keyword for (keyword,) in queries.of_document(connection, id=document_id, most=most)]


def keys_from(connection: Connection, start: str, most: int) -> list[str]:
    return [key for (key,) in queries.keys_from(connection, start=start, most=most)]


def linked(connection: Connection, key: str, most: int) -> Subject | None:
    """With the ids of the articles that were stored last."""
    keyword, ids, count, total = queries.links(connection, key=key, most=most)
    return Subject(keyword, key, count, ids, f"{count}:{total}") if count else None


def indexed(connection: Connection, keyword: Keyword, numbers: list[int]) -> Subject:
    """A word with no links, from documents of the text index, which get a new number at each publication."""
    ids = [id for (id,) in queries.numbered(connection, numbers=numbers)]
    return Subject(*keyword, len(ids), ids, f"text:{len(ids)}:{sum(numbers)}")


def articles_about(connection: Connection, subject: Subject, most: int) -> list[Article]:
    """Those with the keyword in their title first, and then the newest."""
    about = {"ids": subject.document_ids, "keyword": subject.keyword}
    return [Article(*row) for row in queries.articles(connection, characters=READ_CHARACTERS, most=most, **about)]
