import json

import pytest

from jobs.cleaning import markup

FERRY = "<guid>1</guid><title>Ferry</title><link>https://harbour.example/1</link>"


def text_of(event):
    return event.text or "\n\n".join(block.text for block in markup.blocks(event.html))


SAME_ARTICLE = {
    "rss": """<rss version="2.0" xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel><title>Harbour News</title>
        <language>fi</language><item><title> More
        ferries </title><link>/1</link><description>Two…</description>
        <c:encoded>&lt;p>Two more a day.&lt;/p></c:encoded>
        <pubDate>Mon, 03 Jun 2024 10:00:00 +0200</pubDate><author>a@harbour.example (Anna Exempel)</author>
        <category>Sea</category><category>Sea</category><item/></item></channel></rss>""",
    "rdf": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
        <channel><title>Harbour News</title></channel><item rdf:about="https://harbour.example/1">
        <title>More ferries</title><content:encoded>Two more a day.</content:encoded><dc:subject>Sea</dc:subject>
        <dc:date>2024-06-03T10:00+02:00</dc:date><dc:creator>Anna Exempel</dc:creator></item></rdf:RDF>""",
    "atom": """<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="https://harbour.example/x/y/">
        <a:title>Harbour News</a:title><a:author><a:name>Anna Exempel</a:name></a:author><a:entry xml:base="../">
        <a:title>More ferries</a:title><a:link rel="replies" href="/c"/><a:link href="../1"/><a:category term="Sea"/>
        <a:source><a:title>Elsewhere</a:title></a:source><a:updated>2024-06-03T10:00:00+02:00</a:updated>
        <a:content type="xhtml"><h:div xmlns:h="http://www.w3.org/1999/xhtml"><h:script/>Two <h:b>more</h:b> a day.
        </h:div></a:content></a:entry></a:feed>""",
    "atom 0.3": """<feed version="0.3" xmlns="http://purl.org/atom/ns#"><title>Harbour News</title><entry>
        <title>More ferries</title><link rel="alternate" type="text/html" href="/1"/><dc:subject>Sea</dc:subject>
        <modified>2024-07-01T00:00:00Z</modified><issued>2024-06-03T10:00:00+02:00</issued>
        <author><name>Anna Exempel</name></author>
        <content mode="base64">VHdvIG1vcmUgYSBkYXku</content></entry></feed>""",
    "json": """{"title": "Harbour News", "authors": [{"name": "Anna Exempel"}], "items": [null, {"id": 1, "url": "/1",
        "title": "More ferries", "content_text": "Two more a day.\\ud83d", "tags": ["Sea", null], "attachments": 7,
        "date_published": "2024-06-03T10:00:00+02:00"}]}""",
}


@pytest.mark.parametrize("name", SAME_ARTICLE)
def test_every_format_gives_the_same_article(poll, name):
    feed = poll(SAME_ARTICLE[name])
    [event] = feed.entries
    assert (feed.title, feed.faults, event.kind, event.language) == ("Harbour News", [], "article", None)
    assert (event.title, text_of(event), event.url) == ("More ferries", "Two more a day.", "https://harbour.example/1")
    assert event.published_at.isoformat() == "2024-06-03T10:00:00+02:00"
    assert event.metadata.items() >= {"feed": "Harbour News", "author": "Anna Exempel"}.items()
    assert event.metadata["categories"] == ["Sea"]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("<title>Salt &amp;amp; tar</title>", "Salt & tar"),
        ("<title>It&amp;amp;#8217;s &amp;lt;b&amp;gt;here&amp;lt;/b&amp;gt;</title>", "It’s here"),
        ('<title type="html">Two&lt;br>&lt;i>boats&lt;/i></title>', "Two boats"),
        ("<title>Vec&lt;T> and 1 &lt; 2</title>", "Vec<T> and 1 < 2"),
        ('<title type="text">&lt;b>bold&lt;/b> &amp;amp;</title>', "<b>bold</b> &amp;"),
        ("<title>Fish & chips &uuml;ber &nothing; <3\x0b</title>", "Fish & chips über &nothing; <3"),
    ],
)
def test_title_is_plain_text(poll, atom, written, title):
    assert poll(atom(written)).entries[0].title == title


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<description>One.\n\nTo &lt;a@b.example> &amp;amp; me</description>", "One.\n\nTo <a@b.example> & me"),
        ("<description>&lt;p>One&lt;p>Two</description>", "One\n\nTwo"),
        ("<description><![CDATA[&lt;p&gt;One&lt;/p&gt;]]></description>", "One"),
        ("<description><p>One<br>two<p class=x>Three</b></description>", "One\ntwo\n\nThree"),
        ('<content type="text">Write &lt;b>this&lt;/b></content>', "Write <b>this</b>"),
        ('<content type="image/png">AAAA</content><summary>A map</summary>', "A map"),
        ("<content:encoded>&lt;img src='a.png'></content:encoded><description>A map</description>", "A map"),
        ("<media:group><media:description>A film</media:description></media:group>", "A film"),
        ("<media:content><media:description>A photo</media:description></media:content>", "A photo"),
        ("<description>&lt;p>&amp;nbsp;&amp;shy;&lt;script>x&lt;/script>&lt;img alt='a > b'></description>", "Ferry"),
    ],
)
def test_text_is_the_fullest_that_can_be_read(poll, rss, written, text):
    [event] = poll(rss(written + FERRY)).entries
    assert (text_of(event), event.title) == (text, "Ferry")


def test_entry_without_words_gets_an_address_for_text(poll, rss):
    picture = "<description>&lt;img src='/a.png'></description>"
    feed = poll(rss("<link>/1</link>", picture, '<enclosure url="/a.mp3"/>', "", "<guid>bare</guid>"))
    assert [event.text.removeprefix("https://harbour.example") for event in feed.entries] == ["/1", "/a.png", "/a.mp3"]
    assert feed.faults == ["the entry 'bare' has no title, text or link, and was left out"]


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("a?id=7&utm_source=x&copy=1&fbclid=y#part", "https://harbour.example/news/a?id=7&copy=1#part"),
        ("//b.example/?source=rss#xtor=RSS-1", "https://b.example/"),
        ("http://me:secret@b.example/?source=archive", "http://b.example/?source=archive"),
        ("https://www.google.com/url?sa=t&url=https://b.example/1", "https://b.example/1"),
        ("javascript:alert(1)", None),
        ("file:///notes.txt", None),
        ("http://[broken", None),
    ],
)
def test_url_is_a_web_address_without_tracking(poll, rss, link, url):
    assert poll(rss(f"<title>Ferry</title><link>{link}</link>")).entries[0].url == url


@pytest.mark.parametrize(
    ("item", "is_teaser"),
    [
        (FERRY, True),
        (FERRY + "<description>Two more a day.</description>", True),
        (FERRY + f"<description>{'A long tale. ' * 100}</description>", False),
        (FERRY + f"<content:encoded>{'A long tale. ' * 100}Läs mer »</content:encoded>", True),
        (FERRY + "<description>Two…</description><content:encoded>Two more a day.</content:encoded>", False),
        ("<link>/1</link><description>A note without a title.</description>", False),
        ("<title>Ferry</title><link>/</link><description>It has no page of its own.</description>", False),
    ],
    ids=range(7),
)
def test_teaser_is_marked(poll, rss, item, is_teaser):
    assert poll(rss(item)).entries[0].metadata.get("teaser", False) is is_teaser


RUSSIAN, JAPANESE = "Сегодня в городе открыли новый мост через реку", "今日は新しい橋が開通しました。市長が挨拶しました"


@pytest.mark.parametrize(
    ("title", "real", "declared", "served"),
    [
        (JAPANESE + "①～髙", "cp932", "Shift_JIS", None),
        ("橋～", "cp932", "Shift_JIS", None),
        (JAPANESE, "euc-jp", "Shift_JIS", None),
        (JAPANESE, "iso-2022-jp", "ISO-2022-JP", None),
        ("新桥今天开通了，镕", "gbk", "gb2312", None),
        (RUSSIAN, "cp1251", "iso-8859-1", None),
        (RUSSIAN, "koi8-r", "windows-1251", None),
        (RUSSIAN, "cp1251", "no-such", None),
        ("Мост", "koi8-r", "utf-8", "koi8-r"),
        ("Šťastný žák", "iso-8859-2", "iso-8859-2", "iso-8859-1"),
        ("”Färjan” går – 5 €", "cp1252", "iso-8859-1", None),
        ("Färjan går till Malmö", "cp1252", "utf-8", "utf-8"),
        ("Färjan går", "utf-8", "iso-8859-1", "iso-8859-1"),
        ("Färjan går", "utf-8-sig", "utf-16", None),
        ("Färjan går", "utf-16", "utf-8", None),
    ],
    ids=range(15),
)
def test_bytes_count_for_more_than_labels(poll, rss, title, real, declared, served):
    raw = (f'<?xml version="1.0" encoding="{declared}"?>' + rss(f"<title>{title}</title>")).encode(real)
    assert poll(raw, served and f"text/xml; charset={served}").entries[0].title == title


def test_stray_byte_spoils_only_itself(poll):
    raw = json.dumps({"items": [{"title": "Färjan går @"}]}, ensure_ascii=False).encode().replace(b"@", b"\xc3")
    assert poll(raw).entries[0].title == "Färjan går \ufffd"
