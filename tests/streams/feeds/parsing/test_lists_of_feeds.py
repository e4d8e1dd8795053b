import pytest

from schemas.errors import BadInputError
from streams.feeds.parsing import Subscription, find_feeds, read_opml, write_opml

SITE = "https://harbour.example"
OPML = """<?xml version="1.0" encoding="{}"?><opml><head><title>Mine</title></head><body>
    <outline text="Hav & hamn"><outline TEXT="Färjor">
      <outline text="Färjan går" description="See <em class="x">this</em>" XMLURL=" https://a.example/?a=1&copy=2 "/>
    </outline></outline>
    <outline xmlUrl='feed://b.example/rss'/><outline text="Again" xmlUrl="feed:http://b.example/rss"/>
    <outline text="A bookmark" htmlUrl="https://c.example/"/></body></opml>"""


def test_announced_feeds_come_in_order_with_comments_last():
    page = b"""<html><head><base href="/news/"><!-- <link rel="alternate" type="application/rss+xml" href="old"> -->
        <link rel="alternate" type="application/rss+xml" title="Comments Feed" href="talk">
        <LINK HREF=all?a=1&amp;b=2 REL="Alternate home" TYPE="application/atom+xml">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">
        <link rel="alternate" type="application/json" href="/feed.json"><link rel="alternate" hreflang="sv" href="/sv">
        <link rel="alternate" type="application/rss+xml" href="javascript:go()"></head><a href="/other.rss">RSS</a>"""
    assert find_feeds(page, SITE) == [f"{SITE}/news/all?a=1&b=2", f"{SITE}/feed.json", f"{SITE}/news/talk"]


def test_page_that_announces_nothing_may_still_link_to_its_feed():
    assert find_feeds(b'<a href="/feedback">Write</a><a href="/feed/">Follow</a>', SITE) == [f"{SITE}/feed/"]
    assert find_feeds(b"", SITE) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_opml_is_read_as_readers_write_it(encoding):
    assert read_opml(OPML.format(encoding).encode(encoding)) == [
        Subscription("https://a.example/?a=1&copy=2", "Färjan går", "Hav & hamn / Färjor"),
        Subscription("http://b.example/rss", None, None),
    ]


def test_written_opml_reads_back():
    given = [
        Subscription(f"{SITE}/?a=1&b=2", 'The "<Harbour>" & 港', "Sea / Ferries"),
        Subscription(f"{SITE}/b", "B", "Sea"),
        Subscription(f"{SITE}/c"),
    ]
    assert read_opml(write_opml(given)) == given


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"<rss/>", "not OPML"),
        (b'<opml><body><outline xmlUrl="https://a.example/"/>', "cut off"),
        (b'<opml><outline text="a "b > c" xmlUrl="https://a.example/"/></opml>', "quotation marks"),
    ],
)
def test_opml_that_would_lose_feeds_is_refused(raw, cause):
    with pytest.raises(BadInputError, match=cause):
        read_opml(raw)
