import uuid
from datetime import UTC, datetime, timedelta

from store import samples
from store.receiving import check_vacant
from store.tallies import Tallies

MINUTE = timedelta(minutes=1)


def finish(database, done, begun_at):
    tallies, run = Tallies(), uuid.uuid4()
    tallies.add(run, accepted=done, done=done, embedded=3 * done)
    tallies.write(database)
    database.execute("UPDATE tallies SET begun_at = %s WHERE run = %s", [begun_at, run])


def call(database, at):
    database.execute(
        "INSERT INTO model_calls (role, model, format, recipe, outcome, prompt_tokens, completion_tokens, seconds,"
        " called_at) VALUES ('summariser', 'm', 'json', 'r', 'accepted', 100, 10, 1, %s)",
        [at],
    )


def test_periods_hold_what_was_done_in_them_and_not_the_stores_past(database):
    start = datetime(2026, 3, 3, 10, tzinfo=UTC)
    finish(database, 500_000, start - timedelta(days=9))
    finish(database, 7, start)
    call(database, start - MINUTE)
    samples.take_sample(database, start, 40, 0)
    finish(database, 2, start)
    samples.take_sample(database, start + MINUTE / 2, 30, 0)
    call(database, start + MINUTE / 2)
    finish(database, 5, start)
    samples.take_sample(database, start + 2 * MINUTE, 1, 0)
    assert [period[1:] for period in samples.periods(database, [start + n * MINUTE for n in range(-1, 3)])] == [
        (0, 0, 0, 1, 100, 10),
        (9, 27, 40, 1, 100, 10),
        (0, 0, 0, 0, 0, 0),
        (5, 15, 1, 0, 0, 0),
    ]

    samples.forget_old_samples(database, start + samples.KEPT + MINUTE)
    left = database.execute("SELECT minute FROM ledger_samples UNION ALL SELECT minute FROM model_samples")
    assert left.fetchall() == [(start + 2 * MINUTE,)]


def test_a_sampled_store_is_still_vacant_and_an_old_sample_says_nothing_of_kafka(database):
    samples.take_sample(database, datetime.now(UTC) - 5 * MINUTE, 9, 9)
    assert samples.unread_in_kafka(database) is None
    samples.take_sample(database, datetime.now(UTC), 4, 4)
    assert samples.unread_in_kafka(database) == 4
    check_vacant(database)
