"""The table of features. A row's `sizes` are its small input and its large one, and each call takes one of them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from benchmarks.features.doors import stdio_of
from benchmarks.features.inputs import LONG_DOCUMENT, SPEECHES
from benchmarks.features.rig import Rig

Call = Callable[[Any], object]

ROWS = "SELECT n, title, published_at FROM api.documents, generate_series(1, 20) AS n LIMIT {}"
FLOOR = "floor"
PACKS = ("small", "large")
WEEK = ("today", "7d")


@dataclass(frozen=True)
class Feature:
    """One that `writes` is called once, and its time is that of the whole stack."""

    name: str
    sizes: tuple[Any, ...] = ("",)
    cli: Call | None = None
    http: Call | None = None
    page: Call | None = None
    tool: Callable[[Any], tuple[str, dict[str, Any]]] | None = None
    writes: bool = False
    other: dict[str, Call] = field(default_factory=dict)

    def calls(self, rig: Rig) -> dict[str, Call]:
        given = {"cli": self.cli, "http": self.http, "page": self.page}
        calls = {door: call for door, call in given.items() if call} | self.other
        if tool := self.tool:
            calls |= {door: partial(_use, mcp.tool, tool) for door, mcp in rig.mcp.items()}
        return calls


def floors(rig: Rig) -> list[Feature]:
    pings: dict[str, Call] = {door: partial(_ping, mcp.ask) for door, mcp in rig.mcp.items()}
    return [
        Feature(
            FLOOR,
            cli=lambda _: rig.kvarn("--help"),
            http=lambda _: rig.http.get("/health/live"),
            other=pings,
        )
    ]


def loading(rig: Rig) -> list[Feature]:
    """These also fill the store for the others."""
    kvarn, inputs, write = rig.kvarn, rig.inputs, rig.stack.write
    return [
        Feature(
            "ingest, speeches",
            (1, SPEECHES),
            cli=lambda n: kvarn("ingest", write("speeches.jsonl", inputs.speeches[:n]), "--wait"),
            writes=True,
        ),
        Feature(
            "ingest, one long",
            cli=lambda _: kvarn("ingest", write("long.jsonl", [inputs.long_document()]), "--wait"),
            writes=True,
        ),
        Feature("events, articles", (1, 1000), http=lambda n: rig.send(inputs.articles(n)), writes=True),
        Feature("tender", PACKS, cli=lambda pack: kvarn("tender", rig.packs[pack], "--pack", pack), writes=True),
    ]


def searching(rig: Rig) -> list[Feature]:
    """The size is the number of hits. With more of them, the query is longer too, where it need not match whole."""
    kvarn, get, prose = rig.kvarn, rig.http.get, rig.inputs.prose

    def search(mode: str, tool: str | None) -> Feature:
        def query(hits: int) -> str:
            return " OR ".join(prose(hits // 10).split()) if mode == "text" else prose(hits // 2)

        return Feature(
            f"search, {mode}",
            (10, 100),
            cli=lambda n: kvarn("search", query(n), "--mode", mode, "--limit", n),
            http=lambda n: get("/v1/search", q=query(n), mode=mode, limit=n),
            page=None if tool else lambda n: get("/search", q=query(n)),
            tool=(lambda n: (tool, {"query": query(n), "limit": n})) if tool else None,
        )

    return [
        search("hybrid", None),
        search("text", "text_search"),
        search("semantic", "semantic_search"),
        Feature("facets", (1, 20), http=lambda n: get("/v1/search/facets", q=" OR ".join(prose(n).split()))),
    ]


def reading(rig: Rig) -> list[Feature]:
    kvarn, get = rig.kvarn, rig.http.get
    ids = {"speech": rig.inputs.speeches[0].document_id, "long": LONG_DOCUMENT}
    debates = rig.column("SELECT debate_id FROM api.speeches WHERE debate_id > '' GROUP BY 1 ORDER BY count(*), 1")
    debate = {"short": debates[0], "long": debates[-1]}
    keywords = rig.column("SELECT keyword FROM api.keywords GROUP BY 1 ORDER BY count(*), 1")
    keyword = {"rare": keywords[0], "common": keywords[-1]}
    return [
        Feature(
            "show",
            tuple(ids),
            cli=lambda size: kvarn("show", ids[size]),
            http=lambda size: get(f"/v1/documents/{ids[size]}"),
            page=lambda size: get(f"/documents/{ids[size]}"),
            tool=lambda size: ("fetch_documents", {"ids": [ids[size]]}),
        ),
        Feature("look up a source", tuple(ids), tool=lambda size: ("look_up_source", {"id": f"{ids[size]}#0-50"})),
        Feature(
            "debate",
            tuple(debate),
            http=lambda size: get(f"/v1/debates/{debate[size]}"),
            page=lambda size: get(f"/debates/{debate[size]}"),
            tool=lambda size: ("fetch_debate", {"id": debate[size]}),
        ),
        Feature(
            "sql",
            (10, 10_000),
            cli=lambda n: kvarn("sql", ROWS.format(n)),
            http=lambda n: rig.http.post("/v1/sql", {"query": ROWS.format(n)}),
            tool=lambda n: ("sql", {"query": ROWS.format(n), "limit": n}),
        ),
        Feature("sql --json", (10, 10_000), cli=lambda n: kvarn("sql", ROWS.format(n), "--json")),
        Feature("changes", (10, 1000), http=lambda n: get("/v1/changes", limit=n)),
        Feature(
            "digest",
            WEEK,
            cli=lambda since: kvarn("digest", "--since", since),
            http=lambda since: get("/v1/stories", since=since, limit=1000),
            tool=lambda since: ("stories", {"since": since}),
        ),
        Feature("front page", page=lambda _: get("/news")),
        Feature(
            "keywords",
            (10, 1000),
            cli=lambda n: kvarn("keywords", "--limit", n),
            http=lambda n: get("/v1/keywords", limit=n),
        ),
        Feature(
            "explain",
            tuple(keyword),
            cli=lambda size: kvarn("explain", keyword[size]),
            http=lambda size: get(f"/v1/keywords/{keyword[size]}"),
            page=lambda size: get("/news/keyword", name=keyword[size]),
        ),
    ]


def tendering(rig: Rig) -> list[Feature]:
    kvarn, get = rig.kvarn, rig.http.get
    pdfs = {pack: max(rig.packs[pack].glob("*.pdf"), key=lambda path: path.stat().st_size).name for pack in PACKS}

    def export(option: str, route: str) -> Feature:
        return Feature(
            f"tender --{option}",
            PACKS,
            cli=lambda pack: kvarn("tender", "--pack", pack, f"--{option}", rig.path(f"{pack}.{option}")),
            http=lambda pack: get(f"/v1/packs/{pack}/{route}", file=pdfs[pack]),
        )

    return [
        Feature("tender, unchanged", PACKS, cli=lambda pack: kvarn("tender", rig.packs[pack], "--pack", pack)),
        Feature(
            "requirements",
            PACKS,
            cli=lambda pack: kvarn("tender", "--pack", pack, "--json"),
            http=lambda pack: get(f"/v1/packs/{pack}/requirements"),
            page=lambda pack: get(f"/tenders/{pack}"),
            tool=lambda pack: ("requirements", {"pack": pack}),
        ),
        export("xlsx", "matrix.xlsx"),
        export("csv", "matrix.csv"),
        export("pdf", "highlighted.pdf"),
        Feature("page picture", PACKS, http=lambda pack: get(f"/v1/packs/{pack}/page.png", file=pdfs[pack], page=2)),
    ]


def answering(rig: Rig) -> list[Feature]:
    kvarn, post, inputs = rig.kvarn, rig.http.post, rig.inputs

    def question(words: int) -> str:
        return f"Vad sägs om {inputs.prose(words)}?"

    def converse(turns: int) -> None:
        chat = None
        for message in inputs.messages(turns):
            chat = post("/v1/chat", {"message": message, "chat": chat})["chat"]

    def verify(evidence: str, draw: Callable[[int], object]) -> Feature:
        return Feature(
            f"verify, {evidence}",
            (3, 300),
            cli=lambda n: kvarn("verify", given=json.dumps(draw(n))),
            http=lambda n: post("/v1/verify", draw(n)),
        )

    return [
        Feature(
            "ask",
            (3, 300),
            http=lambda n: post("/v1/ask", {"question": question(n)}),
            cli=lambda n: kvarn("ask", question(n)),
        ),
        Feature("chat", (1, 20), cli=lambda n: kvarn("chat", given="\n".join(inputs.messages(n))), http=converse),
        Feature(
            "calc",
            cli=lambda _: kvarn("calc", "run", "speeches_by_speaker"),
            http=lambda _: post("/v1/calculations/speeches_by_speaker", {}),
        ),
        verify("values", inputs.with_values),
        verify("sources", inputs.with_sources),
    ]


def operating(rig: Rig) -> list[Feature]:
    kvarn, get = rig.kvarn, rig.http.get
    articles = iter(rig.column("SELECT id FROM api.documents WHERE kind = 'article'"))

    def connect(_: object) -> None:
        with stdio_of(rig.stack):
            pass

    def subscribe(feeds: int) -> None:
        kvarn("feeds", "add", *(f"{rig.feeds_at}/{feeds}/{number}" for number in range(feeds)), "--wait")

    return [
        Feature("status", cli=lambda _: kvarn("status"), http=lambda _: get("/v1/status"), page=lambda _: get("/")),
        Feature("wait", cli=lambda _: kvarn("wait")),
        Feature("failed", cli=lambda _: kvarn("failed"), http=lambda _: get("/v1/failed")),
        Feature("alerts", cli=lambda _: kvarn("alerts"), http=lambda _: get("/v1/alerts")),
        Feature("health", http=lambda _: get("/health")),
        Feature("metrics", http=lambda _: get("/metrics")),
        Feature("mcp, handshake", cli=connect),
        Feature("ingest, unchanged", cli=lambda _: kvarn("ingest", rig.path("speeches.jsonl"), "--wait")),
        Feature("reprocess --dry-run", cli=lambda _: kvarn("reprocess", "--dry-run")),
        Feature("check", cli=lambda _: kvarn("check")),
        Feature("backup", cli=lambda _: kvarn("backup", rig.stack.folder)),
        Feature("feeds add", (1, 50), cli=subscribe, writes=True),
        Feature("feeds poll", cli=lambda _: kvarn("feeds", "poll")),
        Feature("feeds list", cli=lambda _: kvarn("feeds", "list")),
        Feature("erase", (1, 100), cli=lambda n: kvarn("erase", *islice(articles, n)), writes=True),
    ]


# By the end of the loading, the HTTP service has warmed up, which would count against the floors.
GROUPS = (loading, floors, searching, reading, tendering, answering, operating)


def _use(call: Callable[..., object], tool: Callable[[Any], tuple[str, dict[str, Any]]], size: object) -> None:
    name, arguments = tool(size)
    call(name, **arguments)


def _ping(ask: Callable[[str], object], _: object) -> None:
    ask("ping")
