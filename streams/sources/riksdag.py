"""Speeches and motions from the Riksdag's open data, as events. The text is carried as it is, and cleaned later."""

import html
import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from typing import IO, Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from pydantic_core import to_json

from schemas.errors import BadInputError, describe
from schemas.events import Event, Rejection, Sourced
from schemas.kinds import Kind
from schemas.riksdag import Listing
from streams.sources.records import Record, json_records, read_text, rejection, xml_records

SOURCE = "riksdagen"
SITE = "https://data.riksdagen.se"
STOCKHOLM = ZoneInfo("Europe/Stockholm")
ROOTS = "(?:anforande|anforandelista|dokumentstatus|dokumentlista)"
START = re.compile(rf'[\s\[]*+\{{\s*+"{ROOTS}"|\s*+(?:<[?!][^<]*+)*+<{ROOTS}\b')
LISTED_ID = re.compile(r"[^\x00-\x1f\x7f/]{1,100}")
MARKUP = re.compile(r"</?(?:p|br|div|pre|em|strong|span|html)\b[^<>]*>", re.IGNORECASE)

SPEECH_FIELDS = {
    "talare": "speaker",
    "parti": "party",
    "intressent_id": "person_id",
    "avsnittsrubrik": "debate",
    "underrubrik": "subheading",
    "kammaraktivitet": "debate_type",
    "dok_titel": "protocol",
    "dok_rm": "parliamentary_year",
}
MOTION_FIELDS = {
    "rm": "parliamentary_year",
    "beteckning": "designation",
    "subtyp": "motion_type",
    "subtitel": "subtitle",
    "organ": "committee",
    "status": "status",
}
# Our name for each list in a motion: the group and the item that hold it, and the item's fields.
MOTION_LISTS = {
    "signers": (
        "dokintressent",
        "intressent",
        {"namn": "name", "partibet": "party", "intressent_id": "person_id", "roll": "role"},
    ),
    "proposals": (
        "dokforslag",
        "forslag",
        {
            "nummer": "number",
            "lydelse": "wording",
            "lydelse2": "wording_continued",
            "intressent": "committee",
            "utskottet": "committee_decision",
            "kammaren": "chamber_decision",
            "behandlas_i": "report",
            "behandlas_i_punkt": "report_item",
            "kammarbeslutstyp": "decision_type",
        },
    ),
    "activities": ("dokaktivitet", "aktivitet", {"namn": "name", "datum": "date", "status": "status"}),
    "notes": ("dokuppgift", "uppgift", {"namn": "name", "text": "text"}),
    "attachments": ("dokbilaga", "bilaga", {"filnamn": "name", "fil_url": "url"}),
    "references": (
        "dokreferens",
        "referens",
        {"referenstyp": "type", "ref_dok_id": "id", "uppgift": "designation", "ref_dok_titel": "title"},
    ),
}


def recognises(suffix: str, start: str) -> bool:
    """By content, since the API can answer in XML when asked for JSON."""
    return bool(START.match(start))


def read(origin: str, stream: IO[bytes]) -> Iterator[Sourced | Rejection]:
    records = parse(stream)
    if len(records) == 1:
        yield Sourced(origin, to_event(records[0]))
        return
    for number, record in enumerate(records, 1):
        place = f"{origin}, record {number}"
        try:
            yield Sourced(place, to_event(record))
        except BadInputError as error:
            yield rejection(place, error, to_json(record))


def parse(stream: IO[bytes]) -> list[Any]:
    text = read_text(stream).lstrip()
    return xml_records(text) if text.startswith("<") else json_records(text)


def to_event(record: object) -> Event:
    try:
        match record:
            case {"anforande": {"not": message} | {"@not": message}}:
                raise BadInputError(f"is an error reply from the Riksdag, {message!r:.100}: check the id")
            case {"anforande": dict(speech)}:
                return _speech(speech)
            case {"dokumentstatus": {"dokument": dict(motion)} as status}:
                return _motion(motion, status)
            case {"anforandelista": _} | {"dokumentlista": _}:
                raise BadInputError(f"is a list reply, which holds no texts: use the archives or documents at {SITE}")
        raise BadInputError("holds no Riksdag speech or motion")
    except ValidationError as error:
        raise BadInputError(describe(error)) from None


def to_listing(kind: Kind, row: Record) -> Listing:
    """A speech is asked for in XML, the one form that has been seen to work."""
    name = _required(row, "dok_id")
    if kind is Kind.SPEECH:
        name = f"{name}-{_number(row, 'anforande_nummer')}"
        path, dated, record_id = f"/anforande/{name}", "dok_datum", field(row, "anforande_id")
    else:
        path, dated, record_id = f"/dokumentstatus/{name}.json", "datum", field(row, "kall_id")
    if not LISTED_ID.fullmatch(name):
        raise BadInputError(f"dok_id is {name!r:.40}, not an id")
    if not (day := moment_in(row, dated)):
        raise BadInputError(f"{dated} is missing or empty")
    return Listing(f"{kind}:{name.upper()}", quote(path), day.date(), moment_in(row, "systemdatum"), quote(record_id))


def _speech(speech: Record) -> Event:
    protocol = _required(speech, "dok_id").upper()
    position = _number(speech, "anforande_nummer")
    about: Record = _renamed(speech, SPEECH_FIELDS)
    about |= {
        "protocol_id": protocol,
        "debate_id": f"{protocol}:{about.get('debate', '')}",
        "position": position,
        "is_reply": {"Y": True, "N": False}.get(field(speech, "replik").upper()),
        "related_documents": field(speech, "rel_dok_id").replace(",", " ").split(),
    }
    return Event(
        kind=Kind.SPEECH,
        source=SOURCE,
        source_id=f"{protocol}-{position}",
        title=": ".join(dict.fromkeys(about[key] for key in ("debate", "subheading") if key in about)) or None,
        html=_markup(speech, "anforandetext"),
        language="sv",
        published_at=_published(speech, "dok_datum"),
        updated_at=moment_in(speech, "systemdatum"),
        url=f"{SITE}/anforande/{protocol}-{position}/html",
        metadata=about,
    )


def _motion(motion: Record, status: Record) -> Event:
    if (kind := field(motion, "doktyp") or field(motion, "typ")).lower() not in ("mot", ""):
        raise BadInputError(f"is a Riksdag document of type {kind!r:.40}: only motions and speeches are read")
    motion_id = _required(motion, "dok_id").upper()
    lists = {
        name: [_renamed(entry, fields) for entry in children_of(status.get(group), item)]
        for name, (group, item, fields) in MOTION_LISTS.items()
    }
    return Event(
        kind=Kind.MOTION,
        source=SOURCE,
        source_id=motion_id,
        title=field(motion, "titel") or None,
        html=_markup(motion, "html"),
        language="sv",
        published_at=_published(motion, "datum"),
        updated_at=moment_in(motion, "systemdatum"),
        url=f"{SITE}/dokument/{motion_id}",
        metadata=_renamed(motion, MOTION_FIELDS) | lists,
    )


def field(record: Record, key: str) -> str:
    value = record.get(key)
    return " ".join(str(value).split()) if isinstance(value, str | int) else ""


def _required(record: Record, key: str) -> str:
    if not (value := field(record, key)):
        raise BadInputError(f"{key} is missing or empty")
    return value


def _number(record: Record, key: str) -> int:
    value = _required(record, key)
    if not value.isdecimal() or len(value) > 9:
        raise BadInputError(f"{key} is {value!r:.40}, not a whole number")
    return int(value)


def _renamed(record: Record, names: dict[str, str]) -> Record:
    return {ours: value for theirs, ours in names.items() if (value := field(record, theirs))}


def children_of(group: Any, item: str) -> list[Record]:
    """The Riksdag writes one child as an object, several as a list, and none as null or nothing."""
    children = group.get(item) if isinstance(group, dict) else None
    return [child for child in (children if isinstance(children, list) else [children]) if isinstance(child, dict)]


def _markup(record: Record, key: str) -> str:
    """Older records hold plain text, whose lines carry meaning."""
    text = record.get(key)
    if not isinstance(text, str | None):
        raise BadInputError(f"{key} is not text: in XML, its HTML must be escaped")
    if not (text := (text or "").replace("\r\n", "\n").replace("\r", "\n").strip()):
        raise BadInputError(f"the text ({key}) is empty")
    return text if MARKUP.search(text) else f"<pre>{html.escape(text, quote=False)}</pre>"


def _published(record: Record, key: str) -> datetime | None:
    """Midnight stands for a day with no time. In Stockholm's zone, SQL in UTC would read it as the day before."""
    moment = moment_in(record, key)
    return moment.replace(tzinfo=UTC) if moment and moment.time() == time.min else moment


def moment_in(record: Record, key: str) -> datetime | None:
    if not (value := field(record, key)):
        return None
    try:
        moment = datetime.fromisoformat(value)
        return moment.astimezone(STOCKHOLM) if moment.tzinfo else moment.replace(tzinfo=STOCKHOLM)
    except (ValueError, OverflowError):
        raise BadInputError(f"{key} is {value!r:.40}, not a date such as 2022-03-16") from None
