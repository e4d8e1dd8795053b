import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas.errors import BadInputError
from schemas.events import parse_event
from streams.feeds.parsing import feed as feed_module
from streams.feeds.parsing.decoding import MAX_FEED_BYTES
from streams.feeds.parsing.xml_tree import MAX_TAGS

BOMB = '<!DOCTYPE rss [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><rss><channel><title>&b;</title></channel></rss>'
SCRAPS = [
    *("<item>", "</item>", "<title>", "</title>", "<description>", "</description>", "<link>", "<pubDate>", "<a:b>"),
    *("<x xmlns:a='' a:b=1 xml:id='1 2' xmlns:xml='x'>", "<![CDATA[", "]]>", "<!--", "<?", "<", ">", "&", '="', "<br "),
    *("&#0;", "&#xd800;", "&#99999999;", "\0", "å", "http://", "3 Jun 2024 ", "25:61", "</channel>"),
]


@pytest.mark.parametrize(
    "junk",
    [
        '\n\ufeff <?xml version="1.0"?><!-- <html> -->',
        '<br /><b>Warning</b>: no such file<br />\n<?xml version="1.0"?>',
        '<!DOCTYPE rss SYSTEM "rss.dtd" [<!ENTITY nbsp "&#160;">]>',
    ],
)
def test_junk_around_the_feed_is_skipped(poll, rss, junk):
    feed = poll(junk + rss("<title>A&nbsp;ferry</title>") + "<script>count()</script>")
    assert ([event.title for event in feed.entries], feed.faults) == (["A ferry"], [])


def test_tags_left_open_swallow_no_entry(poll, rss):
    feed = poll(rss('<link href="/a"><title>A</title>', "<title>B", "<title>C</title>", head="<image>"))
    assert [event.title for event in feed.entries] == ["A", "B", "C"]


def test_download_cut_anywhere_gives_exactly_its_complete_entries(poll, rss):
    raw = rss(*(f'<title a="b">Färja {n}</title><description><![CDATA[<p>å]]></description>' for n in "12")).encode()
    whole = poll(raw).entries
    for end in range(len("<rss"), len(raw)):
        if complete := raw[:end].count(b"</item>"):
            feed = poll(raw[:end])
            assert (feed.entries, feed.cut_off) == (whole[:complete], True)
        else:
            with pytest.raises(BadInputError, match="cut off"):
                poll(raw[:end])


def test_feed_without_entries_is_sound(poll, rss):
    feed = poll(rss())
    assert (feed.site, feed.entries, feed.faults) == ("https://harbour.example/", [], [])


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (" \n", "empty"),
        ("<!DOCTYPE html><html><body>Try our <rss> feed", "HTML page"),
        ("<h1>502 Bad Gateway</h1>", "HTML page"),
        ("<opml><body/></opml>", "OPML"),
        ("<urlset><url/></urlset>", "not a feed"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a feed"),
        ('{"items": [{"id": "1"}, {"id', "cut off"),
        ('{"error": "gone"}', "not a JSON Feed"),
        ("[" * 500_000, "nested|cut off"),
        (BOMB, "entities"),
        (BOMB.replace('"ha"', 'SYSTEM "notes.txt"'), "entities"),
        ("<rss>" + "<a>" * 300 + "</a>" * 300 + "</rss>", "256 levels"),
        ("<rss>" + "<a/>" * MAX_TAGS, "tags"),
        (f'<rss xmlns="{"a" * 301}"/>', "namespace"),
    ],
    ids=range(14),
)
def test_what_is_no_feed_is_refused_by_name(poll, raw, cause):
    with pytest.raises(BadInputError, match=cause):
        poll(raw)


def test_size_and_entries_are_limited(poll, rss, monkeypatch):
    with pytest.raises(BadInputError, match="32 MiB"):
        poll(bytes(MAX_FEED_BYTES + 1))
    monkeypatch.setattr(feed_module, "MAX_ENTRIES", 2)
    with pytest.raises(BadInputError, match="2 entries"):
        poll(rss("", "", ""))


def test_entity_under_a_harmless_name_is_not_expanded_either(poll, rss):
    feed = poll('<!DOCTYPE rss [<!ENTITY copy "expanded">]>' + rss("<title>&copy;</title>"))
    assert feed.entries[0].title == "©"


def test_many_faults_are_counted(poll, rss):
    feed = poll(rss(*(f"<title>{n}</title><pubDate>soon</pubDate>" for n in range(15))))
    assert (len(feed.entries), feed.faults[10:]) == (15, ["and 5 more faults"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join))
def test_any_mess_leaves_the_entry_before_it_and_only_valid_events(poll, rss, mess):
    events = poll(rss("<guid>1</guid><title>A</title>", mess)).entries
    assert events[0].title == "A"
    assert [parse_event(event.to_bytes()) for event in events] == events
