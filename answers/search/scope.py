"""Turns a search's filters, as people type them, into the values that the store holds."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from answers.search.query import Query
from jobs.terms.words import fold
from schemas.kinds import Kind
from schemas.search import Search
from store import search as store
from store.database import Connection, storable
from store.search import Scope

NAME_PART = re.compile(r"[^\W_]+")


def scope_of(connection: Connection, search: Search, query: Query, visible: Collection[Kind]) -> Scope | None:
    """None where a filter names a party or a speaker that no document has.

    Names are looked up among the `visible` kinds, or else among those sought, so a hidden document decides nothing.
    """
    kinds = visible or search.kind
    parties = _parties(connection, search.party, kinds) if search.party else []
    speakers = _speakers(connection, search.speaker, kinds) if search.speaker else []
    if (search.party and not parties) or (search.speaker and not speakers):
        return None
    with_phrases = [clause for clause in query.required if any(term.is_phrase for term in clause)]
    return Scope(
        kinds=list(map(str, search.kind)),
        since=search.since,
        until=search.until,
        parties=parties,
        speakers=speakers,
        required=[[term.phrase() for term in clause] for clause in with_phrases],
        excluded=[term.phrase() for term in query.excluded],
    )


def _parties(connection: Connection, typed: list[str], kinds: Collection[Kind]) -> list[str]:
    wanted = {_parts(party) for parties in typed for party in (parties, *parties.split(","))}
    return [party for party in store.labels(connection, "party", kinds) if _parts(party) in wanted]


def _speakers(connection: Connection, typed: list[str], kinds: Collection[Kind]) -> list[str]:
    known = store.labels(connection, "speaker", kinds)
    names = [name for speaker in typed for name in _named(_parts(speaker), known)]
    if kinds and Kind.SPEECH not in kinds:
        return names
    return names + store.names_of_persons(connection, names, person_ids=[storable(id.strip()) for id in typed])


def _named(typed: frozenset[str], known: list[str]) -> list[str]:
    """The very name; else the names that hold these words (a surname); else the longest among them (after a title)."""
    same = [name for name in known if _parts(name) == typed]
    longer = [name for name in known if _parts(name) > typed]
    shorter = [name for name in known if _parts(name) and _parts(name) < typed]
    most = max((len(_parts(name)) for name in shorter), default=0)
    return same or longer or [name for name in shorter if len(_parts(name)) == most]


@lru_cache(maxsize=20_000)
def _parts(name: str) -> frozenset[str]:
    return frozenset(map(fold, NAME_PART.findall(unicodedata.normalize("NFC", name))))
