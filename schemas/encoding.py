"""Decodes bytes. chardet names a legacy encoding even for damaged UTF-8, so it is asked only where none shows."""

import json
import re

from schemas.errors import BadInputError

MIN_CONFIDENCE = 0.025  # stray bytes score below this, and one Swedish sentence above it
ESCAPED_LETTER = re.compile(rb"\\u00[c-f]", re.IGNORECASE)


def as_text(raw: bytes) -> str:
    """A whole file."""
    return decode(raw, json.detect_encoding(raw), legacy_encoding([raw]))


def decode(raw: bytes, unicode: str, legacy: str | None) -> str:
    try:
        return raw.decode(legacy if legacy and not _is_utf8(raw) else unicode)
    except UnicodeDecodeError as error:
        fault = f"is not valid {error.encoding.upper()} at byte {error.start + 1}"
        raise BadInputError(f"{fault}: mend it, or save the file as UTF-8") from None


def legacy_encoding(records: list[bytes]) -> str | None:
    """The encoding of records of which none shows a sign of Unicode. One odd record among several is damage."""
    odd = [record for record in records if not _is_utf8(record)]
    if not odd or len(odd) == 1 < len(records) or any(map(_shows_unicode, records)):
        return None
    import chardet  # slow to import, and seldom needed

    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC | chardet.EncodingEra.DOS
    found = chardet.detect(b"".join(odd), encoding_era=eras, prefer_superset=True)
    return found["encoding"] if found["confidence"] >= MIN_CONFIDENCE else None


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def _shows_unicode(raw: bytes) -> bool:
    """Japanese legacy text is valid UTF-8 here and there by chance, so the sound letters must outnumber the faults."""
    text = raw.decode(errors="replace")
    faults = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - faults
    return sound >= max(faults, 1) or bool(ESCAPED_LETTER.search(raw)) or json.detect_encoding(raw) != "utf-8"
