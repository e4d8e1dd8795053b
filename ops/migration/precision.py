"""Whether one column type holds every value of another. A pair that is not known to do so does not."""

import re
from typing import NamedTuple

TEXTS = {"text", "character varying", "citext"}
DIGITS = {"smallint": 5, "integer": 10, "bigint": 19}
WIDER = {
    "smallint": {"integer", "bigint", "numeric", "real", "double precision"},
    "integer": {"bigint", "numeric", "double precision"},
    "bigint": {"numeric"},
    "real": {"double precision", "numeric"},
    "double precision": {"numeric"},
    "character": {"character varying"},
    "bit": {"bit varying"},
    "date": {"timestamp without time zone", "timestamp with time zone"},
    "timestamp without time zone": {"timestamp with time zone"},
    "jsonb": {"json"},
    "halfvec": {"vector"},
    "cidr": {"inet"},
}
MODIFIERS = re.compile(r"\((-?\d+(?:,-?\d+)?)\)")


class Type(NamedTuple):
    name: str
    modifiers: tuple[int, ...]
    array: bool

    @classmethod
    def parse(cls, formatted: str) -> "Type":
        found = MODIFIERS.search(formatted)
        modifiers = tuple(map(int, found[1].split(","))) if found else ()
        return cls(MODIFIERS.sub("", formatted).removesuffix("[]"), modifiers, formatted.endswith("[]"))


def holds(destination_type: str, source_type: str) -> bool:
    """Types are as `format_type` gives them."""
    new, old = Type.parse(destination_type), Type.parse(source_type)
    if new == old or (new.name in TEXTS and not new.modifiers and (old.array or not new.array)):
        return True
    if new.array != old.array or new.name not in {old.name, *WIDER.get(old.name, ())}:
        return False
    return not new.modifiers or _modifiers_hold(new, old)


def _modifiers_hold(new: Type, old: Type) -> bool:
    if new.name.startswith(("time", "interval")):
        return old.name == "date" or new.modifiers >= (old.modifiers or (6,))
    limits = (DIGITS[old.name], 0) if old.name in DIGITS else old.modifiers
    if not limits:
        return False
    if new.name == "numeric":
        (digits, scale), (old_digits, old_scale) = new.modifiers, limits
        return scale >= old_scale and digits - scale >= old_digits - old_scale
    return new.modifiers >= limits if new.name.endswith("varying") else new.modifiers == limits
