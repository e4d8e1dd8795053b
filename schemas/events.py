"""The event: one JSON object that adds, edits or deletes one document."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from schemas.errors import BadInputError, describe
from schemas.kinds import Kind
from schemas.packs import NO_ADDRESS, STEPS_IN_A_PATH, source_id_in

MAX_EVENT_BYTES = 16 * 2**20
MAX_METADATA_DEPTH = 20
MAX_FILES_IN_PACK = 10_000
CLOCK_SKEW = timedelta(minutes=1)
CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def _plausible(moment: datetime) -> datetime:
    if not 1000 <= moment.year <= 9000:
        raise ValueError(f"the year {moment.year} is not plausible")
    if abs(moment.utcoffset() or timedelta()) > timedelta(hours=15):
        raise ValueError("no time zone has that offset")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _not_mistaken_for_seconds(value: object) -> object:
    """pydantic reads any number as seconds since 1970, which would put 2024 and 20240201 in that year."""
    digits = str(value)
    if not digits.isdecimal() or len(digits) > len("20240201"):
        return value
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"


def _printable(name: str) -> str:
    if CONTROL.search(name):
        raise ValueError("holds a control character")
    return name.strip()


Moment = Annotated[datetime, BeforeValidator(_not_mistaken_for_seconds), AfterValidator(_plausible)]
Name = Annotated[str, Field(max_length=600, pattern=r"\S"), AfterValidator(_printable)]


Sha256 = Annotated[str, StringConstraints(to_lower=True, pattern="^[0-9a-fA-F]{64}$")]


class FileReference(BaseModel):
    uri: str = Field(max_length=10_000)
    sha256: Sha256
    name: Name


class Listing(BaseModel):
    """A manifest's line. `unread` says why its sender could not send the file."""

    name: Name
    sha256: Sha256 | None = None
    unread: str | None = Field(None, max_length=2000)

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, line: object) -> object:
        return {"name": line} if isinstance(line, str) else line


class Identity(BaseModel, coerce_numbers_to_str=True):
    kind: Kind
    source_id: Name

    @property
    def document_id(self) -> str:
        return f"{self.kind}:{self.source_id}"

    @field_validator("kind", mode="before")
    @classmethod
    def _any_letter_case(cls, kind: object) -> object:
        return kind.strip().lower() if isinstance(kind, str) else kind


class Event(Identity):
    """One document, or its deletion. A time without an offset is read as UTC."""

    version: Literal[1] = 1
    source: Name | None = None
    title: str | None = Field(None, max_length=10_000)
    text: str | None = None
    html: str | None = None
    file: FileReference | None = None
    manifest: list[Listing] | None = Field(None, max_length=MAX_FILES_IN_PACK)
    deleted: bool = False
    pack: Name | None = None
    language: str | None = Field(None, max_length=35)
    published_at: Moment | None = None
    updated_at: Moment | None = None
    url: str | None = Field(None, max_length=10_000)
    metadata: dict[str, Any] = {}

    @property
    def pack_name(self) -> str:
        """A tender that names no pack is a pack of its own."""
        return self.pack or self.source_id

    @property
    def file_name(self) -> str:
        return self.file.name if self.file else self.source_id.removeprefix(source_id_in(self.pack_name))

    def content_digest(self) -> bytes:
        """Equal for two events that say the same, whenever they were sent and however their JSON is laid out."""
        about = [self.title, self.pack, self.language, str(self.published_at), self.url, self.metadata, not self.text]
        body = self.text or self.html or self.model_dump_json(include={"file", "manifest"})
        return hashlib.sha256((json.dumps(about, sort_keys=True) + body).encode()).digest()

    def to_bytes(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()

    @field_validator("source", "pack", "language", "published_at", "updated_at", "url", mode="before")
    @classmethod
    def _blank_is_missing(cls, value: object) -> object:
        return (value.strip() or None) if isinstance(value, str) else value

    @field_validator("version", "deleted", mode="before")
    @classmethod
    def _null_is_missing(cls, value: object, info: ValidationInfo) -> object:
        return cls.model_fields[str(info.field_name)].default if value is None else value

    @field_validator("updated_at")
    @classmethod
    def _not_in_the_future(cls, moment: datetime | None) -> datetime | None:
        if moment and moment > datetime.now(UTC) + CLOCK_SKEW:
            raise ValueError("is in the future, and would outrank every edit until then (no offset means UTC)")
        return moment

    @field_validator("metadata", mode="before")
    @classmethod
    def _storable_metadata(cls, metadata: object) -> object:
        _check_storable(metadata, MAX_METADATA_DEPTH)
        return {} if metadata is None else metadata

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if self.deleted:
            return self
        self.text = self.text if self.text and not self.text.isspace() else None
        self.html = self.html if self.html and not self.html.isspace() else None
        bodies = [name for name in ("text", "html", "file", "manifest") if getattr(self, name) is not None]
        if not bodies:
            raise ValueError('the text is empty: give one of text, html, file, manifest or "deleted": true')
        if len(bodies) > 1:
            raise ValueError(f"has {' and '.join(bodies)}: give only one")
        if bodies[0] in ("file", "manifest") and not (self.kind is Kind.TENDER and self.pack):
            raise ValueError(f'a {bodies[0]} belongs to a tender pack: give "kind": "tender" and a pack')
        if self.kind is Kind.TENDER and self.pack_name in STEPS_IN_A_PATH:
            raise ValueError(NO_ADDRESS)
        return self


def _check_storable(value: object, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            raise ValueError(f"is nested more than {MAX_METADATA_DEPTH} levels deep")
        for inner in value.values() if isinstance(value, dict) else value:
            if not isinstance(inner, str):
                _check_storable(inner, levels_left - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"holds {value}, which is not a JSON number")


def check_size(raw: bytes | str) -> None:
    if len(raw) > MAX_EVENT_BYTES:
        raise BadInputError(f"the event is {len(raw) / 2**20:.0f} MiB; the limit is {MAX_EVENT_BYTES // 2**20} MiB")


def parse_event(raw: bytes | str) -> Event:
    check_size(raw)
    if not raw:
        raise BadInputError('the record is empty: to delete a document, send an event with "deleted": true')
    try:
        return Event.model_validate_json(raw.decode("utf-8-sig") if isinstance(raw, bytes) else raw)
    except UnicodeDecodeError as error:
        raise BadInputError(f"the event is not valid UTF-8 at byte {error.start}: send it as UTF-8") from None
    except ValidationError as error:
        raise BadInputError(describe(error)) from None


def claimed_id(raw: bytes) -> str | None:
    """The document that a faulty event is about, where it says so. Erasing that document then finds the event too."""
    try:
        return Identity.model_validate_json(raw.decode("utf-8-sig", "replace")).document_id
    except ValidationError:
        return None


@dataclass(frozen=True, slots=True)
class Sourced:
    """An event that a source has read. `origin` names the file, archive member or line."""

    origin: str
    event: Event


@dataclass(frozen=True, slots=True)
class Rejection:
    """Input that did not become an event, with its bytes where they are small enough to keep."""

    origin: str
    reason: str
    raw: bytes | None = None
    document_id: str | None = None
