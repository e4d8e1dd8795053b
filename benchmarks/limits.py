"""Each stated limit, from both sides: `python -m benchmarks.limits [NAME...]`.

An input is read at a tenth of the limit, just under it and at twice the limit, each time in a child process with a cap
on memory and processor time (Linux only). The first two must be taken, in proportion, and the last refused.
"""

import argparse
import ctypes
import json
import logging
import math
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from answers.search import query
from benchmarks.fuzzing import seeds
from benchmarks.fuzzing.mutations import unzipped, zipped
from benchmarks.fuzzing.targets import SETTINGS, Target, as_file, as_text, without_a_store
from jobs.cleaning import clean
from jobs.reading import read_paper
from schemas.errors import BadInputError
from schemas.events import Event, Rejection, parse_event
from schemas.kinds import Kind
from streams.feeds.parsing import parse_feed
from streams.sources.files import read_paths

MEMORY, SECONDS = 5 * 2**30, 150
MIB = 2**20
STEEPEST = 25  # times the processor time, for ten times the input
SENTENCE = b"Leverantoren ska ha en forsakring for hela tiden. "
PARSERS = without_a_store()


class Limit(NamedTuple):
    most: int
    target: Target
    make: Callable[[int], bytes]


class Outcome(NamedTuple):
    verdict: str
    seconds: float = 0
    mebibytes: float = 0

    def __str__(self) -> str:
        return f"{self.verdict}, {self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def prose(size: int) -> bytes:
    return (SENTENCE * (size // len(SENTENCE) + 1))[:size]


def event(**fields: object) -> bytes:
    return json.dumps({"kind": "tender", "source_id": "1", "pack": "a", "text": "Ja."} | fields).encode()


def sized_event(size: int) -> bytes:
    return event(text=prose(size - 70).decode())


def nested(opening: bytes, inner: bytes, closing: bytes, depth: int) -> bytes:
    return opening * depth + inner + closing * depth


def speech(extra: bytes) -> bytes:
    fields = b"<dok_id>A</dok_id><anforande_nummer>1</anforande_nummer><anforandetext>Ja.</anforandetext>"
    return b"<anforande>%b%b</anforande>" % (fields, extra)


def rss(extra: bytes, entries: int = 1) -> bytes:
    items = b"".join(b"<item><guid>%d</guid><title>Late</title></item>" % number for number in range(entries))
    return b"<rss><channel><title>Harbour</title>%b%b</channel></rss>" % (extra, items)


def zips(depth: int) -> bytes:
    return zipped({"a.zip": zips(depth - 1)} if depth > 1 else {"a.json": event()})


def with_member(archive: bytes, size: int) -> bytes:
    return zipped(unzipped(archive) | {"a.jsonl": (b" " * 9999 + b"\n") * (size // 10_000)}, compress=True)


def source(name: str) -> Target:
    def read(path: Path) -> None:
        for item in read_paths([path]):
            if isinstance(item, Rejection):
                raise BadInputError(item.reason)

    return Target(as_file(name, read), [])


def tender(name: str) -> Target:
    return Target(as_file(name, lambda path: read_paper(path, name, SETTINGS.cache)), [])


def cleaned(field: str) -> Target:
    return Target(as_text(lambda text: clean(Event(kind=Kind.SPEECH, source_id="1", **{field: text}))), [])


def words(count: int) -> bytes:
    return b" ".join(b"ord%d" % number for number in range(count))


def padded(parser: str, filler: bytes = b"\n# a") -> Callable[[int], bytes]:
    seed = PARSERS[parser].seeds[0]
    return lambda size: seed + filler * ((size - len(seed)) // len(filler))


EVENT, FEED = Target(parse_event, []), Target(parse_feed, [])
QUERY = Target(as_text(lambda text: query.parse(text, every_word=True)), [])
LIMITS = {
    "an event's bytes": Limit(16 * MIB, EVENT, sized_event),
    "a source_id": Limit(600, EVENT, lambda size: event(source_id="a" * size)),
    "a title": Limit(10_000, EVENT, lambda size: event(title="a" * size)),
    "levels of metadata": Limit(20, EVENT, lambda n: event(metadata=json.loads(nested(b'{"a":', b"1", b"}", n)))),
    "names in a manifest": Limit(10_000, EVENT, lambda n: event(text=None, manifest=list(map(str, range(n))))),
    "a line of JSON Lines": Limit(16 * MIB, source("a.jsonl"), sized_event),
    "an XML file's bytes": Limit(32 * MIB, source("a.xml"), lambda n: speech(b"<a>%b</a>" % prose(90) * (n // 98))),
    "a JSON file's bytes": Limit(32 * MIB, source("a.json"), lambda n: b"[%b]" % b",".join([event()] * (n // 66))),
    "levels of XML": Limit(50, source("a.xml"), lambda n: speech(nested(b"<a>", b"", b"</a>", n))),
    "levels of JSON": Limit(200, source("a.json"), lambda n: b'{"a":%b,%b' % (nested(b"[", b"", b"]", n), event()[1:])),
    "levels of zips": Limit(3, source("a.zip"), zips),
    "a zip's spare bytes": Limit(64 * MIB, source("a.zip"), lambda n: with_member(zips(1), n)),
    "a text's characters": Limit(2_000_000, cleaned("text"), prose),
    "characters from HTML": Limit(2_000_000, cleaned("html"), lambda n: b"<p>%b</p>" % SENTENCE * (n // 51)),
    "HTML's depth times its end tags": Limit(
        2_000_000_000, cleaned("html"), lambda n: nested(b"<div>", b"Ja.", b"</b>", math.isqrt(n))
    ),
    "a feed's bytes": Limit(32 * MIB, FEED, lambda n: rss(b"<a>%b</a>" % prose(9993) * (n // 10_001))),
    "a feed's entries": Limit(50_000, FEED, lambda n: rss(b"", n)),
    "a feed's tags": Limit(1_000_000, FEED, lambda n: rss(b"<a/>" * n)),
    "a feed's levels": Limit(256, FEED, lambda n: rss(nested(b"<a>", b"", b"</a>", n))),
    "a tender file's bytes": Limit(
        256 * MIB, tender("a.docx"), lambda n: zipped(unzipped(seeds.word()) | {"a.png": bytes(n)})
    ),
    "a tender's characters": Limit(50_000_000, tender("a.txt"), lambda n: prose(998).join([b"\n\n"] * (n // 1000))),
    "a tender's cells": Limit(1_000_000, tender("a.csv"), lambda n: b"Ja;Nej;Kanske;12\n" * (n // 4)),
    "tables inside one another": Limit(
        50, tender("a.html"), lambda n: nested(b"<table><tr><td>", SENTENCE, b"</td></tr></table>", n)
    ),
    "a PDF's pages": Limit(10_000, tender("a.pdf"), seeds.pages),
    "a query's terms": Limit(32, QUERY, words),
    "words in a phrase": Limit(200, QUERY, lambda n: b'"%b"' % words(n)),
    "a text to verify": Limit(
        50_000,
        PARSERS["texts to verify"],
        lambda n: json.dumps({"text": "It is 4.2 m. " * (n // 13), "sources": [{"id": 1, "text": "4"}]}).encode(),
    ),
    "a model's reply": Limit(100_000, PARSERS["replies in JSON"], padded("replies in JSON")),
    "a calculation's file": Limit(MIB, PARSERS["calculations"], padded("calculations")),
    "an expectation's file": Limit(MIB, PARSERS["expectations in YAML"], padded("expectations in YAML")),
    "the settings' file": Limit(MIB, PARSERS["settings"], padded("settings")),
}


def attempt(limit: Limit, size: int) -> Outcome:
    ours, theirs = multiprocessing.Pipe()
    (child := multiprocessing.get_context("fork").Process(target=_read, args=(limit, size, theirs))).start()
    child.join()
    return ours.recv() if ours.poll() else Outcome(f"FAILED with status {child.exitcode}")


def _read(limit: Limit, size: int, results: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    raw = limit.make(size)
    ctypes.CDLL(None).malloc_trim(0)  # or the parser would reuse, unseen, the memory that this has freed
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak that making the input has set
    before, started = _peak(), time.process_time()
    verdict = "taken" if limit.target.accepts(raw) else "refused"
    results.send(Outcome(verdict, time.process_time() - started, _peak() - before))


def _peak() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these limits")
    logging.disable()
    for target in PARSERS.values():  # so that no child pays for an import
        target.accepts(target.seeds[0])
    faults = 0
    for name in parser.parse_args().names or LIMITS:
        limit = LIMITS[name]
        under = limit.most - limit.most // 100
        tenth, near, over = (attempt(limit, size) for size in (max(1, under // 10), under, 2 * limit.most))
        holds = (tenth.verdict, near.verdict, over.verdict) == ("taken", "taken", "refused")
        holds &= near.seconds < STEEPEST * max(tenth.seconds, 0.02)
        faults += not holds
        print(
            f"| {name} | {limit.most:,} | {under:,} | {tenth} | {near} | {over} |", "" if holds else "FAULT", flush=True
        )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
