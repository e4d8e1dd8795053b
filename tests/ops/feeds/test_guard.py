"""Nothing here connects to anything but the test's own servers."""

import pytest

from streams.feeds import guard
from tests.sites import answer, html, item, rss

NOT_PUBLIC = """0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.0.0.77 192.168.1.1 198.18.0.1 224.0.0.1
255.255.255.255 :: ::1 ::10.1.2.3 ::ffff:10.1.2.3 ::ffff:0:a01:203 64:ff9b::a01:203 64:ff9b:1::1 2001::1 2002:a01:203::1
fc00::1 fe80::1%1 fec0::1 ff0e::1"""


def test_only_public_addresses_count_as_public():
    assert [address for address in NOT_PUBLIC.split() if guard.is_public(address)] == []
    assert all(map(guard.is_public, ["11.1.2.3", "::ffff:11.1.2.3", "64:ff9b::b01:203", "2a00::1"]))


def test_redirect_reaches_no_other_private_origin_in_any_spelling_nor_another_scheme(reader, site, other_site):
    inner = other_site.serve("/feed", rss("secret"))
    spellings = ["127.0.0.1", "localhost", "2130706433", "0x7f000001", "127.1", "0177.0.0.1", "[::ffff:127.0.0.1]"]
    targets = [inner.replace("127.0.0.1", host) for host in spellings] + ["file:///feed", inner.replace("http", "ftp")]
    reader.subscribe(*(site.serve(f"/{n}", answer(status=301, Location=url)) for n, url in enumerate(targets)))
    assert [problem.error for problem in reader.poll().errors] == ["forbidden_address"] * len(targets)
    assert other_site.requests == []


def test_links_in_pages_and_entries_reach_no_other_private_origin(reader, site, other_site):
    page = html(f"<head><link rel='alternate' type='application/rss+xml' href='{other_site.url}/feed'></head>")
    feed = site.serve("/news", rss(item("a", "Read more…", other_site.url + "/a")))
    report = reader.add(site.serve("/site", page), feed, full_text=True)
    assert [problem.error for problem in report.errors] == ["forbidden_address"]
    assert (other_site.requests, reader.events[0].metadata["teaser"]) == ([], True)


def test_move_to_a_public_origin_takes_neither_login_nor_trust_along(reader, site, other_site, monkeypatch):
    moved = other_site.serve("/feed", rss("a"))
    reader.subscribe(site.serve("/feed", answer(status=301, Location=moved)).replace("//", "//me:secret@"))
    with monkeypatch.context() as patch:
        patch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")
        reader.poll()
        reader.poll()
    assert ["Authorization" in request.headers for request in site.requests + other_site.requests] == [
        True,
        False,
        False,
    ]
    assert [(problem.url, problem.error) for problem in reader.poll().errors] == [(moved, "forbidden_address")]


@pytest.fixture
def proxy(other_site, monkeypatch):
    monkeypatch.setenv("http_proxy", other_site.url.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "")
    return other_site


def test_proxy_is_used_but_not_for_this_machine(reader, site, proxy):
    proxy.serve("/feed", rss("far"))
    reader.add("http://news.invalid/feed", site.serve("/feed", rss("near")))
    assert sorted(reader.titles()) == ["far", "near"]
    assert [(r.host, "Proxy-Authorization" in r.headers) for r in proxy.requests] == [("news.invalid", True)]


def test_proxy_is_no_way_round_the_guard(reader, site, proxy):
    proxy.serve("/feed", answer(status=302, Location=site.url.replace("127.0.0.1", "0x7f000001")))
    assert reader.add("http://news.invalid/feed").errors[0].error == "forbidden_address"
    assert (len(proxy.requests), site.requests) == (1, [])
