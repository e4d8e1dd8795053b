"""Every feed, site and writer in these tests is invented."""

import pytest

from streams.feeds.parsing import parse_feed

ADDRESS = "https://harbour.example/news/feed.xml"


@pytest.fixture
def rss():
    def rss(*items, head=""):
        body = "".join(f"<item>{item}</item>" for item in items)
        about = f"<title>Harbour News</title><link>https://harbour.example/</link>{head}"
        return f'<rss version="2.0"><channel>{about}{body}</channel></rss>'

    return rss


@pytest.fixture
def atom():
    def atom(*entries, head=""):
        body = "".join(f"<entry>{entry}</entry>" for entry in entries)
        return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Harbour News</title>{head}{body}</feed>'

    return atom


@pytest.fixture
def poll():
    def poll(feed, content_type=None):
        return parse_feed(feed.encode() if isinstance(feed, str) else feed, ADDRESS, content_type, ADDRESS)

    return poll
