import csv
import json

import pytest

from jobs.cleaning import clean
from schemas.events import Rejection, Sourced, parse_event
from streams.sources.files import read_paths

RSS = "<rss><channel><title>Harbour News</title><item><title>Färjan går</title></item>{}"
END = "</channel></rss>"
JSON_FEED = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "title": "Färjan går"}]})


@pytest.mark.parametrize("feed", [RSS.format(END), JSON_FEED], ids=["xml", "json"])
def test_feed_is_known_by_its_content_and_not_by_its_name(read, feed):
    events, rejected = read({"a.json": feed, "b.html": feed.encode("utf-16"), "feed": feed})
    assert [event.text for event in events] == ["Färjan går"] * 3
    assert (len({event.source_id for event in events}), rejected) == (1, {})


def test_event_with_a_feeds_keys_stays_an_event(read):
    event = {"kind": "article", "source_id": "a", "html": "<html><rss>", "metadata": {"feed_url": "x"}}
    events, _ = read({"a.json": json.dumps(event)})
    assert [event.source_id for event in events] == ["a"]


def test_cut_off_file_gives_its_complete_entries_and_one_rejection(read):
    events, rejected = read({"a.xml": RSS.format("<item><title>Half</title>")})
    assert [event.title for event in events] == ["Färjan går"]
    assert ["cut off" in rejection.reason for rejection in rejected.values()] == [True]


def test_wrong_date_is_told_and_rejects_nothing(read, caplog):
    events, rejected = read({"a.xml": RSS.format(f"<item><title>B</title><pubDate>soon</pubDate></item>{END}")})
    assert (len(events), rejected) == (2, {})
    assert "wrong date" in caplog.text


def test_page_and_list_of_feeds_are_told_what_they_are(read):
    _, rejected = read({"a.xml": "<!DOCTYPE html><html>", "b.xml": "<opml/>"})
    assert "HTML page" in rejected["a.xml"].reason
    assert "kvarn feeds import" in rejected["b.xml"].reason


def test_real_feeds_give_the_entries_of_their_index(real_data):
    folder, documents = real_data / "feeds", {}
    for row in csv.DictReader((folder / "INDEX.tsv").read_text().splitlines(), delimiter="\t"):
        items = list(read_paths([folder / row["file"]]))
        events = [parse_event(item.event.to_bytes()) for item in items if isinstance(item, Sourced)]
        documents[row["file"]] = {event.document_id for event in events}
        assert len(events) == len(documents[row["file"]]) == int(row["entries"]), row["file"]
        assert sum(isinstance(item, Rejection) for item in items) == (not events or "cut off" in row["unusual"])
        assert all(bool(event.published_at) != ("no date (all)" in row["unusual"]) for event in events), row["file"]
        assert not any("\ufffd" in clean(event).text for event in events), row["file"]
    assert len(documents["sv-svt-poll1.xml"] | documents["sv-svt-poll2.xml"]) == 36
