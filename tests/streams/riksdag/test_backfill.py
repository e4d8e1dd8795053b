from datetime import date

from schemas.kinds import Kind
from store.failures import failures
from streams.riksdag.years import current_year, label
from tests.riksdag_replay import CATALOGUE, Reply, motion, speech

AUTUMN_2022, AUTUMN_2023 = date(2022, 11, 1), date(2023, 11, 1)


def test_archive_is_sent_once_until_it_is_rebuilt(server, kvarn):
    path = server.publish("2022/23", [speech(1, AUTUMN_2022), speech(2, AUTUMN_2022, text="")])
    report = kvarn.backfill("202223")
    assert (report.accepted, report.rejected, kvarn.topics_used) == (1, 1, {"backfill"})
    assert [failure.origin for failure in failures(kvarn.database)] == ["anforande-202223.json.zip!1.json"]
    assert list((kvarn.settings.home / "riksdag").iterdir()) == []

    assert kvarn.backfill("2022/23").accepted == 0
    server.scripted[CATALOGUE] = [Reply(status=404)]
    assert kvarn.backfill("2022/23").succeeded
    assert len(server.asked(path)) == 1

    server.publish("2022/23", [speech(1, AUTUMN_2022), speech(2, AUTUMN_2022)], built="2024-06-01 10:00:00")
    assert kvarn.backfill("2022/23").accepted == 2
    assert kvarn.revisions() == {"XR091-1": 1, "XR091-2": 1}


def test_motions_are_taken_by_riksmote_out_of_their_archive(server, kvarn):
    server.publish("2022-2025", [motion(1, AUTUMN_2022), motion(2, AUTUMN_2023), motion(3, AUTUMN_2023, text="")])
    report = kvarn.backfill("2022/23", kinds=[Kind.MOTION])
    assert (report.rejected, kvarn.revisions()) == (0, {"XR02Ö1": 1})
    report = kvarn.backfill(kinds=[Kind.SPEECH, Kind.MOTION])
    assert (report.accepted, report.rejected, report.error) == (1, 1, None)


def test_current_archive_may_be_empty_or_absent_and_a_missing_one_stops_no_other(server, kvarn):
    server.publish(label(current_year()), [])
    server.publish("2018/19", [speech(1, date(2018, 11, 1))])
    assert kvarn.backfill(label(current_year()), kinds=[Kind.SPEECH, Kind.MOTION]).succeeded
    assert "is empty" in kvarn.told[0]
    assert "not published yet" in kvarn.told[1]
    report = kvarn.backfill("2019/20", "2018/19")
    assert report.accepted == 1
    assert "anforande-201920.json.zip" in report.error


def test_archive_is_not_finished_until_kafka_confirms(server, kvarn, unconfirmed):
    path = server.publish("2022/23", [speech(1, AUTUMN_2022)])
    assert "Kafka confirmed 0 events" in kvarn.backfill("2022/23", **unconfirmed).error
    assert kvarn.backfill("2022/23").accepted == 1
    assert server.asked(path)[-1].headers["Range"] == f"bytes={len(server.archives[path])}-"
