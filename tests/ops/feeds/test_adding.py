import base64
import re

import pytest

from ops.subscriptions import export_opml, import_opml, unsubscribe
from schemas.errors import BadInputError
from store import feeds
from streams.feeds.addresses import readings
from tests.sites import answer, html, rss


def linking(url):
    return html(f"<head><link rel='alternate' type='application/rss+xml' href='{url}'></head><body>News</body>")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" HTTPS://Example.ORG:443/Feed#top\n", "https://example.org/Feed"),
        ("example.org", "https://example.org/"),
        ("example.org:8080/rss?a=1&b=%2F%26", "https://example.org:8080/rss?a=1&b=/%26"),
        ("feed://example.org/rss", "https://example.org/rss"),
        ("feed:http://example.org/rss", "http://example.org/rss"),
        ("<https://räksmörgås.example/så här>", "https://xn--rksmrgs-5wao1o.example/s%C3%A5%20h%C3%A4r"),
        ("https://example.org/@name.rss", "https://example.org/@name.rss"),
    ],
)
def test_address_has_one_spelling_however_it_is_typed(typed, url):
    assert readings(typed)[0].url == url


def test_adding_fetches_once_and_a_duplicate_is_no_error_even_with_the_server_down(reader, site):
    first = reader.add(url := site.serve("/feed", rss("a", "b")), url + "#again")
    assert (sorted(feed.new for feed in first.feeds), reader.titles()) == ([False, True], ["a", "b"])
    site.serve("/feed", answer(status=500))
    again = reader.add(url)
    assert (again.refused, again.errors, again.feeds[0].new, len(site.requests)) == (0, [], False, 2)


def test_bare_host_finds_the_feed_that_its_page_links_to(reader, site):
    site.serve("/", linking("/news/all"))
    site.serve("/feed", rss("guessed"))
    linked = site.serve("/news/all", rss("linked"))
    assert reader.add(host := site.url.removeprefix("http://")).feeds[0].url == linked
    assert not reader.add(linked).feeds[0].new
    assert (reader.titles(), unsubscribe(reader.database, [host])) == (["linked"], [linked])


@pytest.mark.parametrize(("page", "feed"), [("/", "/atom.xml"), ("/blog", "/blog/feed"), (None, "/rss")])
def test_site_without_links_is_tried_at_the_usual_paths(reader, site, page, feed):
    typed, found = site.serve(page, html("<body>News</body>")) if page else site.url, site.serve(feed, rss("a"))
    assert [added.url for added in reader.add(typed).feeds] == [found]


def test_what_is_no_feed_is_refused_with_its_cause_and_the_rest_is_added(reader, site):
    refusals = {
        site.serve("/news.xml", html("<body>Error</body>")): "html_page",
        site.serve("/stale", linking("/missing")): "http_error",
        site.url + "/missing": "http_error",
        "ftp://127.0.0.1/feed": "forbidden_address",
        "http://": "bad_address",
        "two words": "bad_address",
        "http://a..b/": "bad_address",
    }
    report = reader.add(*refusals, good := site.serve("/feed", rss("a")))
    assert {problem.url: problem.error for problem in report.errors} == refusals
    assert (report.refused, list(reader.health())) == (len(refusals), [good])


def test_secrets_are_used_and_shown_nowhere(reader, site):
    url = site.serve("/feed", rss("a")).replace("//", "//me:h%40nter2@") + "?token=hunter3"
    reports = [reader.add(url, url.replace("/feed", "/missing"), "http://me:hunter2/x@127.0.0.1/")]
    reader.subscribe(url.replace("me:h%40nter2@", ""))
    site.serve("/feed", answer(status=500))
    reports.append(reader.poll(*reader.health()))
    login = "Basic " + base64.b64encode(b"me:h@nter2").decode()
    assert {(r.headers["Authorization"], r.query["token"]) for r in site.asked("/feed")} == {(login, "hunter3")}
    assert not re.search(r"nter\d", repr([reports, reader.told, reader.health(), reader.events]))
    assert b"nter2" not in export_opml(reader.database, None, len)[0]
    unsubscribe(reader.database, [url])
    assert reader.database.execute("SELECT login FROM feeds").fetchall() == [(None,)]


def test_import_fetches_nothing_and_export_gives_the_same_feeds(reader, site, tmp_path):
    urls = [f"{site.url}/a?x=1&y=2", f"{site.url}/b"]
    outlines = "".join(f'<outline text="N" xmlUrl="{url}"/>' for url in [*urls, urls[1], "gopher://127.0.0.1/"])
    (path := tmp_path / "in.opml").write_text(f"<opml><body>{outlines.replace('&', '&amp;')}</body></opml>")
    report = import_opml(reader.database, path, None)
    assert (report.added, report.refused, site.requests, feeds.due(reader.database)) == (2, 1, [], [])
    export_opml(reader.database, path, len)
    assert import_opml(reader.database, path, None).known == 2
    assert list(reader.health()) == urls


def test_unknown_address_removes_nothing(reader, site):
    reader.subscribe(url := site.url + "/feed")
    with pytest.raises(BadInputError, match="kvarn feeds list"):
        unsubscribe(reader.database, [url, url + "s"])
    assert list(reader.health()) == [url]
