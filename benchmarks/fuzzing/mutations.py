"""Damage to a sound input. Most of it leaves a zip and its XML well formed, to reach the parser behind them."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from random import Random
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

Change = Callable[[bytes, Random], bytes]

CHARACTERS = (
    "\0\t\n\r\x0c\x1b\x85 \xa0\xad\u0301\u200b\u2028\u202e\ue000\ufeff\uffff\U000f0001İßﬁ²½٣①１円一あア。Я😀Aaå"
)
MARKS = [
    *(character.encode() for character in CHARACTERS + "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~”–§•"),
    *(rb"\u0000", rb"\ud800", b"&#0;", b"&#xD800;", b"&#99999999999;", b"_xD800_", b"%00", b"\xff", b"\xed\xa0\x80"),
    *(b"<![CDATA[", b"<!--", b"<?", b"<!DOCTYPE", b"</", b"<a ", b"```", b"\n\n", b"http://[", b"www.", b"1.", b"1 "),
]
NUMBERS = [
    *b"0 -1 00 13 32 99 0000 0001 9999 65536 2147483648 99999999999999999999".split(),
    *b"0.0000001 1e308 1e999 1e-999 1e999999999 nan inf".split(),
    *(b"9" * 400, b"9" * 5000, "²".encode(), "٣".encode(), b""),
]
VALUES = [*b'null true 0 -1.5 "" [] {} [[]] [null] {"a":{}} "~x" 2027-01-01'.split(), b"[" * 3000 + b"]" * 3000]
NUMBER = re.compile(rb"\d+")
VALUE = re.compile(rb'(?<=[:=] )(?:"[^"\n]*"|\[[^][]*]|\{[^{}]*}|\w+)')
ATTRIBUTE = re.compile(rb' [\w:]+="[^"]*"')
PIECE = re.compile(rb"<([\w:]+)[^<>]*>[^<>]*</\1>|<[^<>]*>|[\w\x80-\xff]+ ?|\S")
LINE = re.compile(rb".*\n")


def mutated(seed: bytes, random: Random) -> bytes:
    for _ in range(random.choice((1, 1, 2, 3, 8))):
        seed = _inside(seed, random, _damaged) if random.random() < 0.95 else _damaged(seed, random)
    return seed


def pumped(seed: bytes, random: Random, size: int) -> bytes:
    """With one short piece repeated to so many bytes. Generators in the same state repeat the same piece."""

    def pump(raw: bytes, random: Random) -> bytes:
        start, end = _somewhere(PIECE, raw, random)
        own, mark, other = raw[start:end], random.choice(MARKS), random.choice(MARKS)
        phrase = raw[start : end + random.randrange(40)].decode(errors="ignore").encode()
        unit = random.choice((own, own, phrase, own + mark, mark, mark, mark + other, b" ", b"\n", b"1")) or mark
        numbered = random.random() < 0.2  # so that no set or cache makes one of them all
        run = b"".join(
            NUMBER.sub(b"%d" % number, unit) if numbered else unit for number in range(size // len(unit) + 1)
        )
        return raw[:end] + run + raw[end:]

    return _inside(seed, random, pump)


def zipped(members: dict[str, bytes], before: bytes = b"", compress: bool = False) -> bytes:
    (stream := io.BytesIO()).write(before)
    with ZipFile(stream, "w", ZIP_DEFLATED if compress else ZIP_STORED) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:  # which leaves out the time
                member.write(content)
    return stream.getvalue()


def unzipped(raw: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(raw)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _inside(raw: bytes, random: Random, change: Change) -> bytes:
    try:
        members = unzipped(raw)
        [name] = random.choices(list(members), [len(content) + 1 for content in members.values()])
    except (BadZipFile, EOFError, LookupError, RuntimeError, ValueError):
        return change(raw, random)
    return zipped(members | {name: _inside(members[name], random, change)}, raw.partition(b"PK\x03\x04")[0])


def _damaged(raw: bytes, random: Random) -> bytes:
    if raw.startswith(b"<") and random.random() < 0.85:
        with suppress(etree.XMLSyntaxError, ValueError):
            return _with_damaged_element(raw, random)
    return _with_damaged_bytes(raw, random)


def _with_damaged_element(raw: bytes, random: Random) -> bytes:
    root = etree.fromstring(raw, etree.XMLParser(resolve_entities=False))
    for element in random.choices(elements := list(root.iter("*")), k=random.randint(1, 3)):
        action = random.choice(("value", "value", "value", "value", "copy", "clear", "rename"))
        if action == "copy":
            element.append(deepcopy(random.choice(elements)))
        elif action == "clear":
            element.clear()
        elif action == "rename":
            element.tag = random.choice(elements).tag
        elif name := random.choice([*element.keys(), *[None] * bool(element.text)] or [None]):
            element.set(name, _with_damaged_bytes(element.get(name, "").encode(), random).decode())
        else:
            element.text = _with_damaged_bytes((element.text or "").encode(), random).decode()
    return etree.tostring(root, encoding="utf-8")


def _with_damaged_bytes(raw: bytes, random: Random) -> bytes:
    other = raw[slice(*_somewhere(random.choice((PIECE, LINE)), raw, random))]
    pattern, replace = random.choice(
        [
            *[(NUMBER, lambda _: random.choice(NUMBERS))] * 3,
            (NUMBER, lambda _: b"%d" % random.randrange(700)),
            *[(VALUE, lambda _: random.choice(VALUES))] * 2,
            *[(PIECE, lambda old: old + random.choice(MARKS))] * 3,
            (PIECE, lambda _: random.choice(MARKS)),
            (PIECE, lambda _: other),
            (PIECE, lambda old: old + other),
            (PIECE, lambda old: old * random.choice((2, 3, 300))),
            (PIECE, lambda old: random.randbytes(len(old))),
            (PIECE, bytes.swapcase),
            *[(pattern, lambda _: b"") for pattern in (PIECE, ATTRIBUTE, LINE)],
        ]
    )
    start, end = _somewhere(pattern, raw, random)
    rest = raw[end:] if random.random() < 0.97 else b""
    return raw[:start] + replace(raw[start:end]) + rest


def _somewhere(pattern: re.Pattern[bytes], raw: bytes, random: Random) -> tuple[int, int]:
    start = random.randint(0, len(raw))
    spans = [found.span() for found in pattern.finditer(raw, max(0, start - 500), start + 500)]
    return random.choice(spans) if spans else (start, start)
