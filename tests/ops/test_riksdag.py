"""The commands, from the replay server to searchable rows."""

from datetime import date

from store.database import connect
from tests.in_process import InProcess
from tests.riksdag_replay import motion, serving, speech


def test_backfill_and_follow_reach_the_store_by_the_address_that_is_named(stack):
    with serving() as server:
        kvarn = InProcess(stack.home, {"KVARN_RIKSDAG_URL": server.url, "KVARN_RIKSDAG_RATE": "1000"})
        server.publish("2018/19", [speech(1, date(2018, 11, 1))])
        server.publish("2018-2021", [motion(1, date(2018, 11, 1)), motion(2, date(2019, 11, 1))])
        server.speeches = [speech(2)]
        assert "mot-2018-2021.json.zip" in kvarn.run("riksdag", "backfill").stdout
        try:
            followed = kvarn.json("riksdag", "follow")
        finally:
            stopped = kvarn.run("riksdag", "follow", "--stop").stdout
        sent = kvarn.json("riksdag", "backfill", "2018/2019", "--wait")
    assert (followed["following"], followed["accepted"], followed["problems"]) == (True, 1, [])
    assert "Following is off" in stopped
    assert "accepted 1, rejected 0" in stopped
    assert (sent["accepted"], sent["rejected"], sent["failed"], sent["embedded_passages"] > 0) == (2, 0, 0, True)
    with connect(kvarn.json("wait")["services"]["postgres"]["address"]) as connection:
        stored = connection.execute("SELECT source_id FROM api.documents WHERE source_id LIKE 'XR0%'").fetchall()
    assert sorted(stored) == [("XR02Ö1",), ("XR091-1",), ("XR091-2",)]
