import pytest

from streams.feeds.parsing import parse_feed

SELF = '<atom:link rel="self" href="http://www.harbour.example/news/feed.xml"/>'


def ids(feed):
    return [event.source_id for event in feed.entries]


def item(title, link="/news.html", date="3 Jun 2024", text="Text"):
    return f"<title>{title}</title><link>{link}</link><pubDate>{date}</pubDate><description>{text}</description>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<guid>7</guid>" + item("A", "/a"), "<guid> 7 </guid>" + item("B", "/b", "4 Jun 2024", "New")),
        (
            "<guid>http://b.example/?p=1&amp;utm_term=a</guid>",
            "<guid>https://B.example:443?fbclid=b&amp;p=1</guid><title>B</title>",
        ),
        (item("A", "/a?utm_source=x"), item("B", "http://www.harbour.example/a/", "4 Jun 2024", "New")),
        (item("A", "/a"), "<guid>https://harbour.example/a</guid>" + item("A", "/a")),
        (item("A", "/"), item("A", "/", "2024-06-03", "New")),
        (item("A", "", "3 Jun 2024 10:15"), item("B", "", "3 Jun 2024 10:15", "New")),
    ],
    ids=["guid", "tracked guid", "link", "guid added", "title and day", "time"],
)
def test_edited_entry_is_the_same_document(poll, rss, before, after):
    [old], [new] = poll(rss(before)).entries, poll(rss(after)).entries
    assert old.source_id == new.source_id


def test_parameters_and_fragments_that_select_an_article_keep_entries_apart(poll, rss):
    assert len(ids(poll(rss(*(item("A", link) for link in ("/?p=1", "/?p=2", "/a#1", "/a#2", "/A#2")))))) == 5


def test_entries_with_one_link_stay_apart_and_keep_their_ids_as_the_feed_moves_on(poll, rss):
    items = [item("A", date="5 Jun 2024"), item("B", date="5 Jun 2024"), item("A"), item("C")]
    whole = ids(poll(rss(*items)))
    assert len(whole) == 4
    assert ids(poll(rss(*items[1:3]))) == whole[1:3]


def test_repeated_guid_is_one_entry_and_another_article_under_it_is_named(poll, rss):
    feed = poll(rss(*("<guid>7</guid>" + item(*given) for given in [("A", "/a"), ("A!", "/a"), ("B", "/b")])))
    assert [event.title for event in feed.entries] == ["A"]
    assert feed.faults == ["the entry 'B' has the id of another entry, and was left out"]


def test_feed_cannot_claim_the_articles_of_another(poll, rss):
    raw = rss("<guid>7</guid>" + item("A"), head=SELF).encode()
    [other] = parse_feed(raw, identity="https://me:secret@harbour.example/feed?key=secret").entries
    assert other.source_id != poll(raw).entries[0].source_id
    assert other.source_id.startswith(f"{other.source}/")
    assert b"secret" not in other.to_bytes()


def test_saved_and_redirected_copies_name_the_documents_that_polling_does(poll, rss):
    raw = rss("<guid>7</guid>" + item("A"), head=SELF).encode()
    moved = parse_feed(raw, "https://new.example/rss", identity="https://harbour.example/news/feed.xml")
    assert ids(parse_feed(raw)) == ids(moved) == ids(poll(raw))


def test_saved_feeds_without_an_address_are_told_apart_by_title(rss):
    raw = rss("<guid>7</guid>" + item("A")).encode()
    assert ids(parse_feed(raw)) != ids(parse_feed(raw.replace(b"Harbour News", b"Harbour Sport")))


def test_unchanged_entry_gives_the_same_bytes_whatever_happens_around_it(poll, rss):
    entry = "<guid>7</guid>" + item("A &amp; B", "/a", text='<p title="a&quot;b">x &lt; y<br/></p><![CDATA[&]]>')
    stirred = entry + "<slash:comments>9</slash:comments><updated>2024-06-09T10:00:00Z</updated>"
    later = rss(item("Broken & <b>new", "/b"), stirred, head="<pubDate>9 Jun 2024</pubDate>")
    assert poll(rss(entry)).entries[0].to_bytes() == poll(later).entries[1].to_bytes()


@pytest.mark.parametrize(("updated", "year"), [("2024-06-03T10:00:00Z", 2024), ("2999-01-01T00:00:00Z", None)])
def test_only_a_saved_file_is_ranked_by_its_dates_and_never_by_a_future_one(poll, atom, updated, year):
    raw = atom(f"<title>A</title><updated>{updated}</updated>").encode()
    saved = parse_feed(raw).entries[0].updated_at
    assert (saved and saved.year, poll(raw).entries[0].updated_at) == (year, None)
