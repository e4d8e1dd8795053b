"""The client, the catalogue and downloads, which need no store."""

import itertools
import threading
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate
from functools import partial

import pytest

from schemas.errors import BadInputError, UnavailableError
from schemas.kinds import Kind
from schemas.settings import Settings
from streams.riksdag import client as client_module
from streams.riksdag.catalogue import Archive, find_archives
from streams.riksdag.client import Client, StoppedError
from streams.riksdag.download import Download
from streams.riksdag.years import parse_year
from tests.riksdag_replay import CATALOGUE, Reply, speech, zipped

SPEECHES = [speech(number) for number in range(1, 9)]


class Clock(threading.Event):
    """A stop signal whose waits pass at once, and move the time that the client sees."""

    now = 0.0

    def wait(self, seconds):
        self.now += seconds
        return self.is_set()

    def monotonic(self):
        return self.now

    time = monotonic


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(client_module, "time", clock := Clock())
    monkeypatch.setattr("schemas.retry_after.time", clock)
    return clock


@pytest.fixture
def client(server, clock):
    with closing(Client(Settings(riksdag_url=server.url + "/"), clock)) as client:
        yield client


@pytest.fixture
def path(server):
    return server.publish("2022/23", SPEECHES)


@pytest.fixture
def download(client, path, tmp_path):
    return Download(client, Archive(Kind.SPEECH, range(2022, 2023), path), tmp_path, lambda line: None)


def cut(at):
    return partial(replace, cut_at=at)


def interrupt(server, download, path):
    server.scripted[path] = [cut(1000), *[Reply(status=503)] * 5]
    with pytest.raises(UnavailableError, match="HTTP 503"):
        download.complete()
    server.requests.clear()


def test_a_riksmote_is_known_in_its_usual_spellings():
    spellings = ["2022/23", "202223", "2022/2023", "2022-23", " 2022–2023", "1999/2000", "19992000", "1999/00", "1973"]
    assert list(map(parse_year, spellings)) == [2022] * 5 + [1999] * 3 + [1973]
    for text, cause in {"2022": "2021/22 or 2022/23", "2018-2021": "each", "2998/99": "among", "x": "2022/23"}.items():
        with pytest.raises(BadInputError, match=cause):
            parse_year(text)


def test_requests_name_kvarn_keep_their_pace_and_back_off(server, client, clock):
    times = []
    statuses = [200, 200, 503, 503, 200]
    server.scripted["/a"] = [lambda _, s=s: times.append(clock.now) or Reply("[]", s) for s in statuses]
    for _ in range(3):
        client.records("/a")
    assert [later - earlier for earlier, later in itertools.pairwise(times)] == [0.5, 0.5, 2, 8]
    assert server.requests[0].headers["User-Agent"].startswith("Kvarn/")


@pytest.mark.parametrize("retry_after", ["45", formatdate(45, usegmt=True)])
def test_retry_after_is_waited_out(server, client, clock, retry_after):
    server.scripted["/a"] = [Reply(status=429, headers={"Retry-After": retry_after}), Reply("[1]")]
    assert (client.records("/a"), clock.now) == ([1], 45)


def test_redirects_and_the_catalogue_lead_only_to_the_base(server, client, path):
    server.datasets[path]["url"] = "https://elsewhere.invalid/moved.json.zip"
    server.scripted["/moved.json.zip"] = [Reply(status=302, headers={"Location": "//other.invalid:81//there?a=1"})]
    server.scripted["/there"] = [Reply("[1]")]
    [archive] = find_archives(client, [Kind.SPEECH], [2022], print)
    assert client.records(archive.address) == [1]
    assert (server.requests[-1].path, server.requests[-1].query) == ("/there", {"a": "1"})


def test_replies_are_bounded_in_size_time_and_redirects(server, client, clock, monkeypatch):
    monkeypatch.setattr(client_module, "MAX_FILE_BYTES", 2**20)
    server.scripted["/huge"] = [Reply(b" " * (2**20 + 1))]
    server.scripted["/loop"] = [Reply(status=301, headers={"Location": "/loop"})] * 15
    server.scripted["/slow"] = [Reply("[1]")]
    with pytest.raises(BadInputError, match="over 1 MiB"):
        client.records("/huge")
    with pytest.raises(UnavailableError, match="keeps redirecting"):
        client.records("/loop")
    with client.get("/slow") as response, pytest.raises(UnavailableError, match="takes more than"):
        list(client.chunks(response, 100, seconds=-1))
    clock.set()
    with pytest.raises(StoppedError):
        client.records("/a")


def test_without_the_catalogue_archives_are_sought_at_their_usual_addresses(server, client):
    server.scripted[CATALOGUE] = [Reply("<html><p>Underhåll</p></html>")]
    told = []
    found = find_archives(client, [Kind.SPEECH, Kind.MOTION], [2025, 2022, 1999, 1992], told.append)
    assert {archive.address: years for archive, years in found.items()} == {
        "/dataset/anforande/anforande-202526.json.zip": {2025},
        "/dataset/anforande/anforande-202223.json.zip": {2022},
        "/dataset/anforande/anforande-19992000.json.zip": {1999},
        "/dataset/dokument/mot-2022-2025.json.zip": {2022, 2025},
        "/dataset/dokument/mot-1998-2001.json.zip": {1999},
        "/dataset/dokument/mot-1990-1997.json.zip": {1992},
    }
    assert "catalogue cannot be read" in told[0]


def test_download_goes_on_from_each_break(server, download, path):
    server.scripted[path] = [cut(500)] * 5
    download.complete()
    assert download.file.read_bytes() == server.archives[path]
    ranges = [request.headers.get("Range") for request in server.requests]
    assert ranges == [None, *(f"bytes={500 * n}-" for n in range(1, 6))]


@pytest.mark.parametrize("obeys", [set(), {"Range"}, {"Range", "If-Range"}])
def test_archive_rebuilt_during_a_download_is_not_spliced(server, download, path, obeys):
    interrupt(server, download, path)
    server.obeys, server.archives[path] = obeys, zipped(SPEECHES[::-1])
    download.complete()
    assert download.file.read_bytes() == server.archives[path]
    assert server.requests[0].headers["Range"] == "bytes=1000-"


def test_damaged_download_is_fetched_anew_and_an_error_page_is_refused(server, download, path, tmp_path):
    server.scripted[path] = [lambda usual: replace(usual, body=usual.body.replace(b"Anna", b"Anne", 1))]
    download.complete()
    assert download.file.read_bytes() == server.archives[path]
    server.archives[path] = b"<html>Tillf\xe4lligt fel</html>"
    with pytest.raises(BadInputError, match="no zip archive"):
        download.complete()
    assert list(tmp_path.iterdir()) == []


def test_only_a_few_unfinished_downloads_are_kept(download, tmp_path):
    for number in range(5):
        (tmp_path / f"{number}.json.zip").touch()
    download.complete()
    assert len(list(tmp_path.glob("*.zip"))) == 3
