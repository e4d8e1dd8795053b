"""Stories on real Postgres, through the ledger and the real embedder. All news is invented."""

import itertools
import threading
import tomllib
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.stories import add_texts, fill, invented, place
from jobs.stories import sketching
from ray_cluster.preparing import prepare_batch
from schemas.ledger import NO_RUN, PREPARE
from schemas.stories import Article, Placement
from store import ledger, stale, stories
from store.database import connect
from store.erasure import erase

NEWS = tomllib.loads((Path(__file__).parents[1] / "invented_news.toml").read_text("utf-8"))
ROWS_READ = """
SELECT relname, pg_stat_get_xact_tuples_returned(relid) + (
    SELECT coalesce(sum(pg_stat_get_xact_tuples_returned(indexrelid)), 0) FROM pg_index WHERE indrelid = relid
) FROM pg_stat_user_tables
"""


def article(event, version, **fields):
    title, text = NEWS[event][version]
    about = {"title": title, "text": text, "language": version[:2], "metadata": {"feed": version}}
    return {"kind": "article", "source_id": f"{event}/{version}"} | about | fields


def placed(database):
    return dict(database.execute("SELECT substr(document_id, 9), story_id FROM api.story_articles"))


def groups(database):
    by_story = itertools.groupby(sorted(placed(database).items(), key=lambda row: row[::-1]), lambda row: row[1])
    return sorted([id for id, _ in rows] for _, rows in by_story)


def lease_one(connection):
    return ledger.lease(connection, PREPARE, uuid.uuid4(), ledger.Appetite(count=1))


def test_events_join_across_languages_and_stay_apart_within_a_topic(database, publish):
    articles = sorted((article(event, version) for event in NEWS for version in NEWS[event]), key=lambda a: a["text"])
    for start, end in itertools.pairwise([0, 1, 2, 5, 20, None]):
        publish(articles[start:end])
    assert groups(database) == sorted(sorted(f"{event}/{version}" for version in NEWS[event]) for event in NEWS)


def test_a_story_follows_edits_deletions_and_erasures(database, publish, send):
    def story():
        return database.execute("SELECT title, summary, method, outlets, sources::text FROM api.stories").fetchall()

    teaser = article("fire_school", "sv2", metadata={"feed": "sv2", "teaser": True})
    publish([teaser])
    first = placed(database)["fire_school/sv2"]
    publish([full := article("fire_school", "sv")])
    publish([full | {"text": full["text"] + " Ingen skadades."}])
    assert placed(database) == {"fire_school/sv": first, "fire_school/sv2": first}
    database.execute("INSERT INTO summaries VALUES ('article:fire_school/sv', 'm', '', 'Skrivet.', '[]', '[]', '{}')")
    assert story()[0][:4] == (full["title"], "Skrivet.", "m", 2)

    publish([article("wreck", "sv", source_id="fire_school/sv")])
    assert placed(database)["fire_school/sv2"] == first != placed(database)["fire_school/sv"]
    publish([full])
    assert placed(database)["fire_school/sv"] == first

    send({"kind": "article", "source_id": "fire_school/sv", "deleted": True})
    [left] = story()
    assert (left[0], left[2:4], "Storbrand" in str(left)) == (teaser["title"], ("builtin", 1), False)
    erase(database, ["article:fire_school/sv2"])
    assert database.execute("SELECT FROM sketches UNION ALL SELECT FROM clues").fetchall() == story() == []


def test_reports_weeks_apart_are_two_stories_and_an_undated_one_goes_by_its_arrival(database, publish):
    dates = {"en": "2020-01-01", "en2": "2020-01-02", "sv": "2020-02-01", "ja": None}
    publish([article("quake_chile", version, published_at=date) for version, date in dates.items()])
    assert groups(database) == [["quake_chile/en", "quake_chile/en2"], ["quake_chile/ja"], ["quake_chile/sv"]]
    arrived = "SELECT dated_at FROM api.story_articles WHERE dated_at > now() - interval '1 hour'"
    [before] = database.execute(arrived)
    publish([article("quake_chile", "ja", url="https://ja.example/1")])
    assert database.execute(arrived).fetchall() == [before]


def test_workers_that_publish_at_the_same_moment_make_one_story(
    database, database_url, send, prepare_with, monkeypatch
):
    send(*(article("strike_pilots", version) for version in ("sv", "en", "en2")))
    together, take_turn, step = threading.Barrier(3, timeout=60), stories.take_turn, prepare_with()
    monkeypatch.setattr(stories, "take_turn", lambda connection: (together.wait(), take_turn(connection)))

    def work(batch):
        with connect(database_url) as connection:
            prepare_batch(connection, step, batch)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [lease_one(database) for _ in range(3)]))
    assert list(map(len, groups(database))) == [3]


def test_stored_articles_get_their_stories_with_nothing_embedded_again(database, publish, embedder, monkeypatch):
    publish([article("wreck", "sv"), article("wreck", "en"), article("recall_cheese", "sv")])
    database.execute("DELETE FROM sketches; UPDATE story_articles SET story_id = nextval('story_numbers')")
    before, unplaced = placed(database), stale.sketches(sketching.recipe(embedder.recipe))
    embed, embedded = embedder.embed, []
    monkeypatch.setattr(embedder, "embed", lambda passages: (embedded.extend(passages), embed(passages))[1])
    assert [stale.queue_stale(database, unplaced, NO_RUN) for _ in range(2)] == [3, 0]
    publish()
    assert groups(database) == [["recall_cheese/sv"], ["wreck/en", "wreck/sv"]]
    assert placed(database)["recall_cheese/sv"] == before["recall_cheese/sv"]
    assert (embedded, stale.find_stale(database, unplaced)) == ([], [])


def test_a_merge_passes_over_an_article_that_another_transaction_is_removing(database, database_url):
    fill(database, articles := list(itertools.islice(invented(), 20)))
    gone, kept = next((a.story, a.story + 1000) for a in articles if a.story != a.number)
    database.execute("SET lock_timeout = '5s'")
    with connect(database_url) as other, other.transaction():
        other.execute("DELETE FROM texts WHERE document_id = %s", [f"article:{gone}"])
        stories.write_placement(database, [], Placement(merges={gone: kept}))
    assert {gone, kept} & set(placed(database).values()) == {kept}


def test_placing_reads_a_bounded_part_of_an_archive_with_one_date(database, monkeypatch):
    """Counts the rows read in the worst case: every article has the same clues, and the plans date from a new store."""
    monkeypatch.setattr(stories, "LANGUAGE_SAMPLE", 50)
    model = next(invented())
    articles = [Article(f"article:{n}", n, n, model.dated_at, model.sketch) for n in range(1, 501)]
    [oldest, *early], middle, new = articles[:13], articles[13:-1], articles[-1]
    fill(database, [oldest])
    add_texts(database, {article.id: None for article in (*early, new)})
    database.execute("ANALYZE story_articles, sketches, clues, texts")
    place(database, early, 1)
    fill(database, middle)
    with database.transaction():
        before = dict(database.execute(ROWS_READ))
        place(database, [new], 1)
        rows = {table: count - before[table] for table, count in database.execute(ROWS_READ)}
    assert 0 < rows.pop("clues") < 32 * 2 * stories.SEARCH["per_clue"]
    assert max(rows.values()) < 150


def test_an_article_with_hardly_any_words_has_a_story(database, publish):
    odd = [("…", None), ("och", "—"), ("😀", "\u200b"), ("https://a.example", "ord " * 2000), ("1", "\u00ad")]
    publish(
        {"kind": "article", "source_id": str(n), "text": text, "title": title} for n, (text, title) in enumerate(odd)
    )
    assert len(placed(database)) == len(odd)
