"""What a pass leaves in the store, how two passes differ, and the proof that a difference is seen."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.faults.workload import AMENDED
from store.database import Connection
from streams.feeds.parsing.identity import source_at

State = dict[str, dict[str, Any]]

# A vector's last bits can depend on the shape of its batch. Those of different passages are hundreds of times as far.
SAME_VECTOR = 0.002
# A clause takes its id from an earlier revision, if that was published before the amendment came.
ROWS = {
    "documents": "SELECT id, to_jsonb(d) FROM api.documents d",
    "passages": "SELECT document_id || ' ' || position, to_jsonb(p) - 'embedding' FROM api.passages p",
    "vectors": "SELECT document_id || ' ' || position, embedding::real[] FROM api.passages",
    "summaries": "SELECT document_id, to_jsonb(s) FROM api.summaries s",
    "requirements": "SELECT document_id || ' ' || position,"
    f" to_jsonb(r) - CASE file WHEN '{AMENDED}' THEN 'id' ELSE '' END FROM api.requirements r",
    "stories": "SELECT id, (SELECT count(*) FROM api.story_articles WHERE document_id = id)"
    " FROM api.documents WHERE kind = 'article'",
}
ONE = "ctid = (SELECT ctid FROM {} LIMIT 1)"
FIRST = "document_id = (SELECT min(document_id) FROM passages)"
DAMAGES = {
    "documents": f"UPDATE texts SET text = text || '!' WHERE {ONE.format('texts')}",
    "passages": f"UPDATE passages SET end_offset = end_offset - 1 WHERE {FIRST}",
    "vectors": "UPDATE vectors SET embedding = (SELECT embedding FROM vectors ORDER BY document_id DESC LIMIT 1)"
    f" WHERE {FIRST}",
    "summaries": "DELETE FROM summaries WHERE " + ONE.format("summaries WHERE method <> 'builtin'"),
    "requirements": "DELETE FROM clauses WHERE (document_id, position) ="
    " (SELECT document_id, position FROM api.requirements LIMIT 1)",
    "stories": f"DELETE FROM story_articles WHERE {ONE.format('story_articles')}",
}


def state_of(connection: Connection, feeds: list[str]) -> State:
    """An article's id holds its feed's address, which differs between the passes. The feed's number stands for it."""

    def plain(value: Any) -> Any:
        text = json.dumps(value)
        for number, url in enumerate(feeds):
            text = text.replace(source_at(url), f"feed {number}").replace(url, f"feed {number}")
        return json.loads(text)

    return {
        name: {plain(key): np.array(row) if name == "vectors" else plain(row) for key, row in connection.execute(query)}
        for name, query in ROWS.items()
    }


def differences(expected: State, found: State) -> Iterator[str]:
    for name in expected:
        keys = sorted(expected[name].keys() | found[name].keys())
        if odd := [key for key in keys if not _same(expected[name].get(key), found[name].get(key))]:
            first = f"{odd[0]} is {found[name].get(odd[0])!s:.600} and not {expected[name].get(odd[0])!s:.600}"
            yield f"{name}: {len(odd)} of {len(keys)} differ. {first}"


def unseen_damages(connection: Connection, feeds: list[str]) -> Iterator[str]:
    """Each damage is done to the real tables, and rolled back."""
    sound = state_of(connection, feeds)
    for name, damage in DAMAGES.items():
        with connection.transaction(force_rollback=True):
            connection.execute(damage)
            if not any(line.startswith(name) for line in differences(sound, state_of(connection, feeds))):
                yield f"the comparison does not see damage to the {name}"


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return one is not None and other is not None and bool(np.linalg.norm(one - other) < SAME_VECTOR)
    return bool(one == other)
