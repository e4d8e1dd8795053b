"""Each parser that is Kvarn's own code, with its seeds and with what must hold of its result."""

import io
import json
import os
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pydantic import ValidationError
from pydantic_core import to_json

from answers.builtin.question import Known, readings
from answers.builtin.wording import language_of, wording_for
from answers.calculations.catalogue import declared
from answers.calculations.periods import days_of
from answers.calculations.statements import numbered
from answers.chat.modes import BUILT_IN
from answers.chat.rules import understand
from answers.guards import drafts
from answers.guards.register import Register
from answers.matrix.readback import read_workbook
from answers.search import query
from answers.verify import verify
from benchmarks.fuzzing import seeds
from benchmarks.fuzzing.mutations import mutated, pumped
from benchmarks.fuzzing.seeds import samples, written
from jobs.cleaning import clean
from jobs.embedding.model import open_model
from jobs.embedding.tokenizer import Tokenizer
from jobs.keywords.choice import find_keywords
from jobs.llm import formats, protocol
from jobs.llm.tool_calls import calls_in
from jobs.numbers import read_figures
from jobs.passages import split
from jobs.privacy import Veil
from jobs.reading import read_paper
from jobs.sentences import find_sentences
from jobs.summary import summarise
from jobs.tenders.traits.figures import figures_in
from jobs.terms import index_terms
from jobs.written.forms import Reading
from ops.backup.archive import read_backup
from ops.cli.typed_lines import typed_lines
from ops.migration import addresses
from ops.migration.conditions import check_condition
from ops.quality.own import read_suite
from schemas.changes import Following
from schemas.embedding import EmbeddingChoice
from schemas.errors import BadInputError, KvarnError
from schemas.events import Event, Rejection, Sourced, parse_event
from schemas.kinds import Kind
from schemas.migration import TableName
from schemas.models import Format
from schemas.results import Span
from schemas.retry_after import seconds_asked
from schemas.settings import DEFAULT_EMBEDDING_MODEL, Settings, load_settings
from schemas.sources import Source
from schemas.tables import Column, Table
from schemas.verify import Submitted
from store.database import connect
from store.user_sql import run_sql
from streams.feeds.parsing import parse_feed
from streams.feeds.parsing.announcements import find_feeds
from streams.feeds.parsing.dates import read_date
from streams.feeds.parsing.opml import read_opml, write_opml
from streams.sources.files import read_paths

BRIEF = 25  # cases for each parser in the tests
TODAY = date(2027, 1, 2)
SITE = "https://harbour.example/feed.xml"
SETTINGS = Settings()
SCRATCH = TemporaryDirectory(prefix="kvarn-fuzz-")


@dataclass(frozen=True)
class Target:
    """`refusal` is how its callers expect to hear of bad input."""

    read: Callable[[bytes], object]
    seeds: list[bytes]
    refusal: type[Exception] = KvarnError

    def accepts(self, raw: bytes) -> bool:
        """Raises where the parser is at fault."""
        try:
            self.read(raw)
        except self.refusal as error:
            if isinstance(error, KvarnError) and not str(error):
                raise
            return False
        return True

    def try_briefly(self) -> None:
        assert all(map(self.accepts, self.seeds)), "the seeds are sound"
        for case, seed in zip(range(BRIEF), cycle(self.seeds)):
            self.accepts(mutated(seed, Random(case)) if case % 5 else pumped(seed, Random(case), 300))


def as_text(read: Callable[[str], object]) -> Callable[[bytes], object]:
    return lambda raw: read(raw.decode(errors="replace"))


def as_file(name: str, read: Callable[[Path], object]) -> Callable[[bytes], object]:
    (path := Path(SCRATCH.name, name)).parent.mkdir(exist_ok=True)

    def saved(raw: bytes) -> object:
        path.write_bytes(raw)
        return read(path)

    return saved


def check_storable(value: object) -> None:
    """Postgres takes no NUL and no lone surrogate."""
    assert rb"\u0000" not in to_json(value).replace(b"\\\\", b""), "a NUL"


def check_spans(text: str, spans: Iterable[Span]) -> None:
    done = 0
    for start, end in spans:
        assert done <= start < end <= len(text), "spans are in order, and inside the text"
        done = end


def check_event(event: Event) -> None:
    """It survives the trip through Kafka, and can be stored once it is cleaned."""
    assert parse_event(event.to_bytes()).content_digest() == event.content_digest()
    if event.text or event.html:
        check_storable(clean(event))


def source_file(path: Path) -> None:
    items = list(read_paths([path]))
    for item in items:
        if isinstance(item, Sourced):
            check_event(item.event)
    for item in items:
        if isinstance(item, Rejection):
            raise BadInputError(item.reason)


def feed(raw: bytes) -> None:
    for event in parse_feed(raw, SITE, None, SITE).entries:
        check_event(event)


def opml(raw: bytes) -> None:
    check_storable(subscriptions := read_opml(raw))
    assert len(read_opml(write_opml(subscriptions))) == len(subscriptions)


def html(markup: str) -> None:
    for kind in (Kind.SPEECH, Kind.MOTION):
        event = Event.model_construct(kind=kind, source_id="1", source="riksdagen", language="sv", html=markup)
        check_storable(clean(event))


@cache
def tokenizer() -> Tokenizer:
    return open_model(EmbeddingChoice(DEFAULT_EMBEDDING_MODEL), SETTINGS.cache).tokenizer


def passages(text: str) -> None:
    check_spans(text, sentences := find_sentences(text))
    check_spans(text, (passage.span for passage in split(text, sentences, tokenizer())))


def article(text: str) -> None:
    document = clean(Event.model_construct(kind=Kind.ARTICLE, source_id="1", title=text[:40], text=text))
    summary = summarise(document, sentences := find_sentences(document.text))
    check_spans(document.text, summary.sentences)
    check_storable([summary, find_keywords(document, sentences), index_terms(document)])


def numbers(text: str) -> None:
    for language in ("sv", "en", "ja", "ru"):
        for figure in read_figures(text, language):
            check_spans(text, [figure.span])


def paper(path: Path) -> None:
    found = read_paper(path, path.name, SETTINGS.cache)
    check_spans(found.text, (clause.span for clause in found.clauses))
    assert all(clause.text == clause.span.of(found.text) for clause in found.clauses)
    check_storable(found)
    json.dumps([clause.boxes for clause in found.clauses], allow_nan=False)


def question(asked: str) -> None:
    known = Known(["Anna Exempel"], ["S", "M"], ["skolmat"])
    list(readings(asked, wording_for(language_of(asked)), known, TODAY))


def draft(text: str) -> None:
    register = Register()
    words = "Nattågen måste gå varje dag. De får 40 miljoner kronor den 3 mars 2026."
    register.show(Source(id="speech:HA0999-7#0", document_id="speech:HA0999-7", speaker="Anna Exempel", text=words))
    columns = [Column(name="month", title="Month"), Column(name="sum", title="Sum", unit="SEK")]
    register.show_table(Table(title="Sales", columns=columns, rows=[["2026-01", 3750], ["2026-02", 4200]]))
    verdict = drafts.check(text, register, "Vad sades?", None)
    check_spans(verdict.text, verdict.unsupported)
    check_storable(verdict.text)


def submitted(raw: bytes) -> None:
    verify(Submitted.model_validate_json(raw)).model_dump_json()


def typed(raw: bytes) -> None:
    with redirect_stderr(io.StringIO()):
        assert all(typed_lines(io.BytesIO(raw)))


def calculation(path: Path) -> None:
    catalogue = declared(SETTINGS.model_copy(update={"calculations": path.parent}))
    if not (found := catalogue.sound.get(path.stem)):
        raise BadInputError(catalogue.broken[path.stem])
    found.listing().model_dump_json()
    numbered(found.sql, found.sql_types())


def settings(path: Path) -> None:
    with patch.dict(os.environ, KVARN_CONFIG=str(path)):
        load_settings()


def address(url: str) -> None:
    assert ":hunter2@" not in addresses.shown(url), "the password is never shown"


def without_a_store() -> dict[str, Target]:
    prose = written("prose")
    return {
        "events": Target(lambda raw: check_event(parse_event(raw)), written("manifests")),
        "JSON Lines": Target(as_file("a.jsonl", source_file), [seeds.event_lines()]),
        "Riksdag files": Target(as_file("a.json", source_file), written("riksdag")),
        "zips": Target(as_file("a.zip", source_file), [seeds.archive()]),
        "feeds": Target(feed, written("feeds")),
        "OPML": Target(opml, written("opml")),
        "a site's page": Target(lambda raw: check_storable(find_feeds(raw, SITE)), written("pages")),
        "dates in feeds": Target(as_text(read_date), written("dates"), ValueError),
        "Retry-After": Target(as_text(seconds_asked), written("waits")),
        "HTML cleaning": Target(as_text(html), written("html")),
        "sentences and passages": Target(as_text(passages), prose),
        "summary, keywords and terms": Target(as_text(article), prose),
        "numbers": Target(as_text(numbers), prose),
        "names and contacts": Target(as_text(lambda text: Veil(["Anna Exempel", "山田太郎"]).hide(text)), prose),
        "amounts and dates in tenders": Target(as_text(lambda text: figures_in(text, "sv")), prose),
        "Word": Target(as_file("a.docx", paper), [seeds.word()]),
        "Excel": Target(as_file("a.xlsx", paper), [seeds.excel()]),
        "PDF": Target(as_file("a.pdf", paper), [seeds.pdf()]),
        "tenders in HTML": Target(as_file("a.html", paper), written("html") + samples("tender/*.html")),
        "tenders in text": Target(as_file("a.txt", paper), samples("tender/*.txt")),
        "CSV": Target(as_file("a.csv", paper), written("csv")),
        "edited workbooks": Target(
            lambda raw: check_storable(read_workbook(io.BytesIO(raw), "a.xlsx")), [seeds.edited_matrix()]
        ),
        "search queries": Target(as_text(partial(query.parse, every_word=False)), written("queries")),
        "questions": Target(as_text(question), written("questions")),
        "chat rules": Target(as_text(lambda text: understand(text, [], BUILT_IN, TODAY)), written("questions")),
        "typed lines": Target(typed, written("typed")),
        "periods": Target(as_text(days_of), written("periods"), ValueError),
        "drafts": Target(as_text(draft), written("drafts")),
        "texts to verify": Target(submitted, written("submitted"), ValidationError),
        "replies in JSON": Target(reply("json"), written("json_replies"), ValueError),
        "replies in YAML": Target(reply("yaml"), written("yaml_replies"), ValueError),
        "tool calls": Target(as_text(calls_in), written("tool_calls")),
        "completions": Target(
            as_text(lambda body: protocol.read_reply(protocol.Answer(200, body, 0, 0))),
            written("completions"),
            ValueError,
        ),
        "calculations": Target(as_file("calculations/a.toml", calculation), samples("sales/*.toml")),
        "expectations in YAML": Target(as_file("a.yaml", read_suite), written("yaml_suites")),
        "expectations in TOML": Target(as_file("a.toml", read_suite), written("toml_suites")),
        "settings": Target(as_file("kvarn.toml", settings), written("settings")),
        "cursors": Target(as_text(lambda cursor: Following(cursor=cursor)), written("cursors"), ValueError),
        "backups": Target(as_file("a.backup", read_backup), [seeds.backup(prompt=b"Summarise.")]),
        "addresses": Target(as_text(address), written("addresses")),
    }


def reply(format: Format) -> Callable[[bytes], object]:
    return as_text(lambda text: formats.parse(text, format, Reading))


def with_a_store(url: str, reader: str) -> dict[str, Target]:
    """The URLs of its owner and of its read-only role."""

    def condition(where: str) -> None:
        with connect(url) as connection:
            check_condition(connection, TableName("kvarn", "documents"), where)

    return {
        "SQL": Target(as_text(lambda sql: run_sql(reader, sql, 10, 5)), written("sql")),
        "conditions": Target(as_text(condition), written("conditions")),
    }
