"""A download as text. Its bytes count for more than the encoding that it or its server declares."""

import codecs
import json
import re

from schemas.errors import BadInputError

MAX_FEED_BYTES = 32 * 2**20
LABEL = re.compile(rb"""(?:encoding|charset)\s*=\s*["']?([\w-]{1,40})""", re.IGNORECASE)
SERVER_DEFAULTS = (b"iso-8859-1", b"us-ascii")
JIS_ESCAPE = b"\x1b$B"
OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{6}")
CONVINCING = 0.3
# What publishers mean by these names, and what browsers read them as.
SUPERSETS = {"shift_jis_2004": "cp932", "iso8859-1": "cp1252"}


def decoded(raw: bytes, content_type: str | None = None) -> str:
    if len(raw) > MAX_FEED_BYTES:
        raise BadInputError(f"is over the limit of {MAX_FEED_BYTES // 2**20} MiB: ask for a feed with fewer entries")
    unicode = json.detect_encoding(raw)
    text = codecs.getincrementaldecoder(unicode)("replace").decode(raw)  # leaves out a letter that is cut in two
    if unicode == "utf-8" and (JIS_ESCAPE in raw or _mostly_faults(text)):
        text = raw.decode(_legacy_encoding(raw, content_type or ""), "replace")
    return text.lstrip("\ufeff \t\r\n")


def _mostly_faults(text: str) -> bool:
    faults = text.count("\ufffd")
    return faults > 0 and 2 * faults > len(text) - len(text.encode("ascii", "ignore"))


def _legacy_encoding(raw: bytes, content_type: str) -> str:
    """chardet believes the first label that fits, so it is first asked without them. Latin letters say too little."""
    import chardet  # slow to import, and seldom needed

    evidence = b" ".join(filter(OTHER_SCRIPT.search, raw[: 2**16].split(b"<")))
    found = chardet.detect(evidence, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=2000, compat_names=False)
    if found["confidence"] < CONVINCING:
        labels = LABEL.findall(content_type.encode(errors="replace") + b" " + raw[:1000])
        labels.sort(key=lambda label: label.lower() in SERVER_DEFAULTS)
        declared = b"".join(b'<meta charset="%b">' % label for label in labels)
        found = chardet.detect(declared + raw, prefer_superset=True, compat_names=False)
    encoding = found["encoding"] or "utf-8"
    return SUPERSETS.get(encoding, encoding)
