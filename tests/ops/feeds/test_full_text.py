from store.erasure import erase
from tests.sites import answer, html, item, rss

BODY = "".join(f"<p>On day {n} the invented ferry left Åsön at dawn, and came back with timber.</p>" for n in range(9))
ARTICLE = html(f"<body><nav><a href='/'>Subscribe today</a></nav><article>{BODY}</article></body>")


def teaser(site, name, text="The ferry left…"):
    return item(name, text, f"{site.url}/{name}")


def versions(reader):
    return [(event.title, "teaser" if event.metadata.get("teaser") else "whole") for event in reader.events]


def test_article_is_fetched_once_and_a_teaser_stands_where_that_fails(reader, site):
    site.serve("/a", ARTICLE)
    site.serve("/paywall", html("<body><p>Log in</p></body>"))
    entries = [teaser(site, name) for name in ("a", "missing", "paywall")]
    reader.add(site.serve("/feed", rss(*entries)), full_text=True)
    assert "day 8 the invented ferry left Åsön" in reader.events[0].text
    assert "Subscribe" not in reader.events[0].text
    site.serve("/feed", rss(*reversed(entries)))
    reader.poll()
    assert versions(reader) == [("a", "whole"), ("missing", "teaser"), ("paywall", "teaser")]
    assert [len(site.asked(path)) for path in ("/a", "/missing", "/paywall")] == [1, 1, 1]


def test_edited_teaser_never_replaces_the_full_text(reader, site):
    site.serve("/a", ARTICLE)
    reader.add(site.serve("/feed", rss(teaser(site, "a"))), full_text=True)
    for number, page in enumerate([answer(status=500), answer(status=404), ARTICLE]):
        site.serve("/a", page)
        site.serve("/feed", rss(teaser(site, "a", f"Version {number}…")))
        reader.poll()
    assert versions(reader) == [("a", "whole")] * 2


def test_full_text_is_off_until_asked_for_and_then_reaches_the_teasers_already_sent(reader, site):
    site.serve("/a", ARTICLE)
    reader.add(url := site.serve("/feed", rss(teaser(site, "a"), teaser(site, "erased"))))
    assert len(site.requests) == 1
    erase(reader.database, [reader.events[1].document_id])
    reader.add(url, full_text=True)
    assert versions(reader) == [("a", "teaser"), ("erased", "teaser"), ("a", "whole")]


def test_article_that_is_rate_limited_is_fetched_at_the_next_poll(reader, site):
    site.serve("/a", answer(status=429))
    reader.add(site.serve("/feed", rss(teaser(site, "a"))), full_text=True)
    site.serve("/a", ARTICLE)
    reader.poll()
    assert versions(reader) == [("a", "teaser"), ("a", "whole")]


def test_teaser_does_not_replace_a_full_text_that_was_sent_just_before_a_crash(reader, site, publish):
    site.serve("/a", ARTICLE)
    reader.add(site.serve("/feed", rss(teaser(site, "a"))), full_text=True)
    publish([reader.events[0].to_bytes()])
    reader.database.execute("UPDATE feeds SET memory = '', digest = NULL")
    site.serve("/a", answer(status=500))
    reader.poll()
    assert (versions(reader), len(site.asked("/a"))) == ([("a", "whole")], 2)
