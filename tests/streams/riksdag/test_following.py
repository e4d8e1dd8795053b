import json
import threading
from datetime import date
from functools import partial

import pytest

from ops import collector, duties
from ops.riksdag import archives_on_offer, following_status, stop_following
from schemas.kinds import Kind
from store import riksdag as store
from store.erasure import erase
from streams.riksdag import lists
from streams.riksdag.collecting import collect
from streams.riksdag.years import current_year, earliest_day, label, today
from streams.sources.riksdag import to_event
from tests.eventually import eventually
from tests.riksdag_replay import CATALOGUE, Reply, days_ago, motion, speech, whole
from tests.threads import until_stopped

LAST_WINTER = date(current_year() - 1, 12, 1)
CORRECTED = {"text": "Fyrarna är tända.", "systemdatum": f"{days_ago(1)} 09:00:00"}


@pytest.fixture(autouse=True)
def short_lists(monkeypatch):
    monkeypatch.setattr(lists, "SPEECH_LIST_SIZES", (2, 4, 50))


def listed_on(kvarn, day):
    kvarn.database.execute("UPDATE riksdag_positions SET listed_on = %s", [day])


def collecting(settings, service=collect):
    return until_stopped(service, settings.replacing({"riksdag_minutes": 0.0005}))


@pytest.mark.parametrize("in_xml", [False, True])
def test_first_round_takes_the_last_day_and_later_ones_what_is_new(server, kvarn, in_xml):
    server.lists_in_xml = in_xml
    server.speeches = [speech(1, days_ago(20)), *(speech(number, days_ago(9)) for number in (2, 3, 4))]
    server.motions = [motion(1)]
    report = kvarn.follow()
    assert (report.accepted, report.problems, report.following, kvarn.topics_used) == (4, [], False, {"speeches"})
    assert server.fetched() == ["XR02Ö1", "XR091-2", "XR091-3", "XR091-4"]
    assert (kvarn.follow().accepted, server.fetched()) == (0, [])

    server.speeches += [speech(number, days_ago(10 - number)) for number in range(5, 10)]
    assert kvarn.follow().accepted == 5
    server.fetched()
    kvarn.follow(since=days_ago(30))
    assert server.fetched() == ["XR091-1"]


def test_nothing_is_lost_or_fetched_twice_from_a_backfill_over_the_turn_of_the_riksmote(server, kvarn):
    server.speeches = [speech(number, LAST_WINTER) for number in range(1, 7)]
    server.publish(label(LAST_WINTER.year), server.speeches[:4])
    kvarn.backfill(label(LAST_WINTER.year))
    kvarn.follow()
    assert server.fetched() == ["XR091-5", "XR091-6"]

    late = speech(7, date(current_year(), 6, 15))
    server.speeches += [late, speech(8, today(), systemdatum=f"{today()} 00:00:00")]
    kvarn.follow()
    assert server.fetched() == ["XR091-7", "XR091-8"]


def test_first_round_goes_on_from_what_has_been_ingested(server, kvarn, publish):
    first_day = earliest_day(current_year())
    server.speeches = [speech(number, first_day, systemdatum=f"{first_day}") for number in (1, 2)]
    server.speeches.append(speech(3, today(), systemdatum=f"{today()}"))
    publish([to_event(whole(server.speeches[0])).to_bytes()])
    kvarn.follow()
    assert server.fetched() == ["XR091-2", "XR091-3"]


def test_corrections_outlast_a_replayed_archive_and_same_content_makes_no_revision(server, kvarn):
    year, archived = label(LAST_WINTER.year), [speech(number, LAST_WINTER) for number in (1, 2, 3)]
    server.speeches = archived
    server.publish(year, archived)
    kvarn.backfill(year)
    kvarn.follow()
    server.speeches = [
        speech(1, LAST_WINTER, **CORRECTED),
        speech(2, LAST_WINTER, CORRECTED["text"], anforande_id="another"),
        speech(3, LAST_WINTER, systemdatum=CORRECTED["systemdatum"]),
    ]
    assert kvarn.follow().accepted == 3
    server.publish(year, archived, built="2025-01-01 10:00:00")
    assert kvarn.backfill(year).accepted == 3
    assert kvarn.revisions() == {"XR091-1": 2, "XR091-2": 2, "XR091-3": 1}


def test_older_corrections_are_looked_for_daily_and_weekly(server, kvarn):
    days = [days_ago(200), days_ago(199), days_ago(198), days_ago(40), days_ago(39), days_ago(38), days_ago(2)]
    of_this_year = partial(motion, rm=label(current_year()))
    server.page_size, server.motions = 1, [of_this_year(number, day) for number, day in enumerate(days)]
    kvarn.follow(since=days[0])
    for number in (0, 3):
        server.motions[number] = of_this_year(number, days[number], **CORRECTED)
    server.fetched()
    for last_round, found in [(today(), []), (date.max, ["XR02Ö3"]), (days_ago(7), ["XR02Ö0"])]:
        listed_on(kvarn, last_round)  # any other day that is not of an earlier week stands for yesterday
        kvarn.follow()
        assert server.fetched() == found


def test_bad_documents_block_no_other_and_are_tried_again(server, kvarn):
    server.speeches = [speech(number) for number in range(1, 9)]
    faults = {
        1: [Reply('<anforande not="felaktigt anrop. 5"></anforande>')],
        2: [Reply("")],
        3: [Reply(status=404)],
        4: [Reply(status=500)] * 3,
        5: [Reply(json.dumps(whole(speech(5, text=""))))],
        6: [Reply(json.dumps(whole(speech(99))))],
        7: [Reply(json.dumps(whole(speech(7, text="Utkast.", systemdatum=f"{days_ago(2)} 08:00:00"))))],
    }
    server.scripted.update({f"/anforande/XR091-{number}": replies for number, replies in faults.items()})
    report = kvarn.follow()
    assert (report.problems, set(kvarn.revisions())) == ([], {"XR091-7", "XR091-8"})
    causes = ["felaktigt anrop", "reply is empty", "404", "500", "text (anforandetext) is empty", "another", "newer"]
    assert [cause in reason for cause, reason in zip(causes, report.waiting.values(), strict=True)] == [True] * 7

    server.scripted["/anforandelista/"] = [Reply('{"anforandelista": {"anforande": null}}')]
    report = kvarn.follow()
    assert (report.accepted, report.waiting) == (7, {})
    assert "Utkast" not in kvarn.newest("XR091-7")


def test_outage_ends_the_round_but_a_run_of_failing_documents_does_not(server, kvarn):
    server.speeches = [speech(number) for number in range(1, 9)]
    server.scripted.update({f"/anforande/XR091-{number}": [Reply(status=500)] * 6 for number in range(2, 9)})
    report = kvarn.follow()
    assert (report.accepted, report.problems, len(set(server.fetched()))) == (1, [], 8)
    server.scripted["/anforandelista/"] = [Reply(status=503)] * 6
    assert ("503" in kvarn.follow().problems[0], len(set(server.fetched()))) == (True, 5)


def test_speech_published_twice_is_fetched_once_and_the_newer_counts(server, kvarn):
    server.speeches = [speech(1, anforande_id="second", **CORRECTED), speech(1)]
    kvarn.follow()
    kvarn.follow()
    assert (server.fetched(), kvarn.revisions()) == (["XR091-1"], {"XR091-1": 1})
    assert CORRECTED["text"] in kvarn.newest("XR091-1")


def test_faulty_list_is_a_problem_and_moves_no_position(server, kvarn):
    kvarn.follow(since=days_ago(9))
    server.speeches, server.motions = [speech(1, days_ago(5)), speech(2)], [motion(1)]
    for body in ["", "<html><p>Fel</p></html>", '<anforandelista not="felaktigt anrop"/>', '{"anforandelista": {']:
        server.scripted["/anforandelista/"] = [Reply(body)]
        [problem] = kvarn.follow().problems
        assert problem.startswith("anforandelista for")
    assert (set(kvarn.revisions()), store.positions(kvarn.database)[Kind.SPEECH].reached) == ({"XR02Ö1"}, days_ago(9))
    server.speeches.append(speech(3, anforande_nummer="tre"))
    report = kvarn.follow()
    assert (report.accepted, len(report.problems)) == (2, 1)


def test_motions_beyond_the_deepest_page_are_reached_by_date_or_reported(server, kvarn):
    server.motions = [motion(number, LAST_WINTER.replace(day=number)) for number in range(1, 12)]
    server.page_size, server.deepest_page = 2, 2
    server.obeys.remove("tom")
    report = kvarn.follow(since=LAST_WINTER)
    assert (report.accepted, "cut off" in report.problems[0]) == (4, True)
    server.obeys.add("tom")
    report = kvarn.follow(since=LAST_WINTER)
    assert (report.accepted, report.problems) == (7, [])


def test_positions_move_only_after_kafka_confirms(server, kvarn, unconfirmed):
    server.speeches = [speech(1, days_ago(5)), speech(2)]
    report = kvarn.follow(since=days_ago(9), **unconfirmed)
    assert "Kafka confirmed 0 events" in report.problems[0]
    assert (len(report.waiting), store.positions(kvarn.database)[Kind.SPEECH].reached) == (2, days_ago(9))
    assert kvarn.follow().accepted == 2
    assert store.positions(kvarn.database)[Kind.SPEECH].reached == days_ago(2)


def test_erased_document_leaves_no_row_and_is_not_fetched_again(server, kvarn):
    server.speeches = [speech(1)]
    kvarn.follow()
    erase(kvarn.database, ["speech:XR091-1"])
    server.speeches = [speech(1, **CORRECTED)]
    assert kvarn.follow().accepted == 0
    assert kvarn.database.execute("SELECT * FROM riksdag_listings").fetchall() == []


def test_long_retry_after_ends_the_round_and_holds_the_collector(server, kvarn):
    server.scripted["/anforandelista/"] = [Reply(status=429, headers={"Retry-After": "7200"})]
    report = kvarn.follow(go_on=True)
    assert (len(server.requests), "429" in report.problems[0]) == (1, True)
    assert not store.round_is_due(kvarn.database, minutes=0)


def test_collector_follows_only_while_it_is_on_and_only_the_named_address(server, kvarn):
    assert not store.round_is_due(kvarn.database, minutes=0)
    kvarn.follow(since=days_ago(9), go_on=True)
    server.requests.clear()
    with collecting(kvarn.settings.replacing({"riksdag_url": f"{server.url}/mirror"})):
        [problem] = eventually(lambda: following_status(kvarn.settings).problems)
    assert ("turned on for another" in problem, server.requests) == (True, [])

    server.speeches = [speech(1)]
    with collecting(kvarn.settings):
        eventually(lambda: kvarn.take_in() or kvarn.revisions())
    assert not stop_following(kvarn.settings).following
    assert not store.round_is_due(kvarn.database, minutes=0)


def test_collector_stops_in_the_middle_of_a_hanging_request(server, kvarn, monkeypatch):
    monkeypatch.setattr(duties, "GRACE_SECONDS", 0)
    monkeypatch.setattr(collector, "DUTIES", {"riksdag": collect})
    released, answered = threading.Event(), []
    server.scripted["/anforandelista/"] = [lambda usual: answered.append(released.wait(60)) or usual]
    store.follow(kvarn.database, server.url)
    with collecting(kvarn.settings, collector.serve):
        eventually(lambda: server.requests)
    assert answered == []
    released.set()
    eventually(lambda: store.try_turn(kvarn.database))
    assert (len(server.requests), store.round_is_due(kvarn.database, minutes=30)) == (1, True)


def test_recordings_of_the_live_service(server, kvarn, real_data, monkeypatch):
    def recorded(*names):
        return [Reply((real_data / "riksdag" / "quirks" / name).read_bytes()) for name in names]

    server.scripted[CATALOGUE] = recorded("datasetlista.xml")
    archives = archives_on_offer(kvarn.settings, [Kind.SPEECH, Kind.MOTION], pytest.fail)
    assert (len(archives), archives[0].name, archives[0].size) == (43, "anforande-202526.json.zip", 22)

    monkeypatch.setattr(lists, "SPEECH_LIST_SIZES", (250,))
    server.scripted["/anforandelista/"] = recorded("anforandelista-15-hits.json")
    server.scripted["/dokumentlista/"] = recorded(*(f"dokumentlista-mot-page{page}.json" for page in (1, 2, 2)))
    server.scripted["/anforande/HD09109-88"] = recorded("anforande-api.xml")
    report = kvarn.follow(since=date(2026, 1, 1))
    assert (report.problems, kvarn.revisions(), len(report.waiting)) == ([], {"HD09109-88": 1}, 14 + 100)
