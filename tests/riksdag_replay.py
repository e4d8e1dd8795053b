"""A stand-in for the Riksdag's open data, with its reported behaviours. Every speaker and text here is invented."""

import hashlib
import io
import json
import threading
import time
import zipfile
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote
from xml.sax.saxutils import escape

from streams.riksdag.years import label, today

CATALOGUE = "/dataset/katalog/dataset.Xml"


def days_ago(days):
    return today() - timedelta(days=days)


def year_of(day):
    return label(day.year - (day.month < 9))


def speech(number, day=None, text="Fyrarna vid Hittepåskär är släckta.", **fields):
    day = day or days_ago(2)
    return {
        "dok_id": "XR091",
        "dok_rm": year_of(day),
        "dok_datum": f"{day} 00:00:00",
        "avsnittsrubrik": "Fyrar och båkar ",
        "underrubrik": "",
        "anforande_id": f"uuid-{number}",
        "anforande_nummer": str(number),
        "talare": "Anna Exempel (S)",
        "anforandetext": text and f"<p>Fru talman!</p>\r\n<p>{text} H&M\xa0vet det.</p>",
        "systemdatum": f"{day} 10:00:00",
    } | fields


def motion(number, day=None, text="Tänd fyrarna vid Hittepåskär.", **fields):
    day = day or days_ago(2)
    dates = {"rm": year_of(day), "datum": f"{day} 00:00:00", "systemdatum": f"{day} 10:00:00"}
    return {"dok_id": f"XR02Ö{number}", "doktyp": "mot", "titel": "Fyrar", "html": text} | dates | fields


def whole(record):
    return {"anforande": record} if "talare" in record else {"dokumentstatus": {"dokument": record}}


def xml(value):
    if not isinstance(value, dict):
        return escape(value or "")
    items = ((tag, item) for tag, inner in value.items() for item in (inner if isinstance(inner, list) else [inner]))
    return "".join(f"<{tag}>{xml(item)}</{tag}>" for tag, item in items if not tag.startswith("@"))


def zipped(records):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for number, record in enumerate(records):
            archive.writestr(zipfile.ZipInfo(f"{number}.json"), json.dumps(whole(record)))
    return stream.getvalue()


@dataclass
class Reply:
    """`cut_at` ends the connection after that many bytes of the body."""

    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    at: float


class Replay:
    """`scripted` has, by path, replies that come before the usual one. A function there changes the usual one."""

    def __init__(self, url):
        self.url, self.requests, self.scripted = url, [], defaultdict(list)
        self.speeches, self.motions, self.archives, self.datasets = [], [], {}, {}
        self.page_size, self.deepest_page, self.lists_in_xml = 200, 100, False
        self.obeys = {"Range", "If-Range", "tom"}

    def publish(self, span, records, built="2024-01-01 10:00:00"):
        typ, folder = ("mot", "dokument") if "-" in span else ("anforande", "anforande")
        path = f"/dataset/{folder}/{typ}-{span.replace('/', '')}.json.zip"
        self.archives[path] = zipped(records)
        self.datasets[path] = {"typ": typ, "rm": span, "uppdaterad": built, "url": path}
        return path

    def asked(self, start):
        return [request for request in self.requests if request.path.startswith(start)]

    def fetched(self):
        """The documents asked for since the last call."""
        paths = [request.path for request in self.asked(("/anforande/", "/dokumentstatus/"))]
        self.requests.clear()
        return sorted(path.rpartition("/")[2].removesuffix(".json") for path in paths)

    def reply(self, request):
        self.requests.append(request)
        scripted = self.scripted[request.path].pop(0) if self.scripted[request.path] else lambda usual: usual
        return scripted(self._usual(request)) if callable(scripted) else scripted

    def _usual(self, request):
        match request.path.split("/")[1:]:
            case ["dataset", "katalog", "dataset.Xml"]:
                return Reply(xml({"datasetlista": {"dataset": list(self.datasets.values())}}))
            case ["dataset", *_] if request.path in self.archives:
                return self._archive(self.archives[request.path], request.headers)
            case ["anforandelista", ""]:
                rows = _newest_first(self.speeches, "dok_datum", request.query)[: int(request.query["sz"])]
                return self._list("anforandelista", "anforande", [row | {"anforandetext": ""} for row in rows], {})
            case ["dokumentlista", ""]:
                return self._motion_page(request.query)
            case ["anforande", _] if "utformat" in request.query:
                return Reply(status=500)
            case ["anforande", name]:
                found = [s for s in self.speeches if f"{s['dok_id']}-{s['anforande_nummer']}" == name]
                return Reply(
                    "".join(xml(whole(s)) for s in found) or '<anforande not="felaktigt anrop. 5"></anforande>'
                )
            case ["dokumentstatus", name] if found := [m for m in self.motions if f"{m['dok_id']}.json" == name]:
                return Reply("\ufeff" + json.dumps(whole(found[0])))
        return Reply("<html><body>Sidan finns inte</body></html>", 404)

    def _motion_page(self, query):
        until = query.get("tom", "9") if "tom" in self.obeys else "9"
        rows = [row for row in _newest_first(self.motions, "datum", query) if row["datum"][:10] <= until]
        pages = -(-len(rows) // self.page_size)
        page = min(int(query["p"]), pages, self.deepest_page)
        paging = {"@sida": str(page), "@sidor": str(pages), "@nasta_sida": f"http://elsewhere.invalid/?p={page + 1}"}
        return self._list("dokumentlista", "dokument", rows[(page - 1) * self.page_size :][: self.page_size], paging)

    def _list(self, root, item, rows, paging):
        value = {root: paging | ({item: rows if len(rows) > 1 else rows[0]} if rows else {})}
        return Reply(xml(value) if self.lists_in_xml else json.dumps(value))

    def _archive(self, body, headers):
        tag = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        has_changed = "If-Range" in self.obeys and headers.get("If-Range") != tag["ETag"]
        if "Range" not in self.obeys.intersection(headers) or has_changed:
            return Reply(body, 200, tag)
        start = int(headers["Range"].removeprefix("bytes=").removesuffix("-"))
        if start >= len(body):
            return Reply(b"", 416, {"Content-Range": f"bytes */{len(body)}"})
        return Reply(body[start:], 206, tag | {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"})


def _newest_first(records, dated, query):
    of_year = [record for record in records if query["rm"] in (record.get("rm"), record.get("dok_rm"))]
    return sorted(of_year, key=lambda record: record[dated])[::-1]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        request = Request(unquote(path), dict(parse_qsl(query)), dict(self.headers), time.monotonic())
        reply = self.server.replay.reply(request)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body[: reply.cut_at])

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replay = Replay(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server.replay
        server.shutdown()
