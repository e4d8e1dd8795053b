"""One JSON value: an event or a list of them."""

from collections.abc import Iterator
from typing import IO

from pydantic_core import to_json

from schemas.errors import BadInputError
from schemas.events import Rejection, Sourced, parse_event
from streams.sources.records import json_records, read_text, rejection


def recognises(suffix: str, start: str) -> bool:
    return suffix in (".json", ".jsonl", ".ndjson") and bool(start)


def read(origin: str, stream: IO[bytes]) -> Iterator[Sourced | Rejection]:
    records = json_records(read_text(stream))
    if records and not any(isinstance(record, dict) and record.keys() & {"kind", "source_id"} for record in records):
        raise BadInputError("is neither a Riksdag speech or motion nor an event, which has kind and source_id")
    for number, record in enumerate(records, 1):
        place = f"{origin}, event {number}" if len(records) > 1 else origin
        raw = to_json(record)
        try:
            yield Sourced(place, parse_event(raw))
        except BadInputError as error:
            yield rejection(place, error, raw)


def read_all_or_none(stream: IO[bytes], most: int) -> list[Sourced]:
    """For a sender who is there to hear of the first fault, and to send the whole again."""
    try:
        records = json_records(read_text(stream))
    except BadInputError as error:
        raise BadInputError(f"The body {error}") from None
    if len(records) > most:
        raise BadInputError(f"The list has {len(records):,} events. Send at most {most:,} at a time.")
    events = []
    for index, record in enumerate(records):
        place = f"The event at index {index}"
        try:
            events.append(Sourced(place, parse_event(to_json(record))))
        except BadInputError as error:
            raise BadInputError(f"{place} is bad, so none was sent. {error}") from None
    return events
