import email
import email.policy
import io
import json
import logging
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from ops.alerts import receivers
from ops.alerts.courier import carry, deliver
from ops.alerts.desk import resolve_by_hand
from ops.alerts.receivers import Topic, channels, check_urls
from schemas.alerts import Alert
from schemas.errors import BadInputError, SetupError, UnavailableError
from schemas.settings import Settings
from store.alerts import erase_mentions, list_alerts, open_alert, resolve_alerts, settle_alerts
from store.deliveries import enrol_only, take_turn, undelivered
from streams.status import alert_status
from tests.cluster import free_port
from tests.eventually import eventually
from tests.in_process import InProcess
from tests.sites import hang

MARKUP = Alert(check_name="c", subject="<!channel>\r\nBcc: x@localhost", message="<b>Åsa</b> & <!channel> @everyone")


@pytest.fixture
def log(caplog):
    """What a service's log would get. `caplog` itself also hears loggers that pass nothing on."""
    caplog.set_level(logging.DEBUG)
    handler = logging.StreamHandler(io.StringIO())
    handler.addFilter(lambda record: record.name != "aiohttp.access")  # the receiver's own
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


def about(subject, message="It is broken. Mend it."):
    return Alert(check_name="c", subject=subject, message=message)


def enrolled(database, settings):
    found = channels(settings)
    enrol_only(database, [channel.receiver for channel in found])
    return found


def pass_time(database, interval):
    database.execute("UPDATE alert_deliveries SET due_at = due_at - %s::interval", [interval])
    database.execute(
        "UPDATE alert_receivers SET next_turn_at = next_turn_at - %(by)s::interval,"
        " paced_until = paced_until - %(by)s::interval",
        {"by": interval},
    )


def test_several_couriers_tell_once_and_a_hanging_receiver_delays_no_other(database, settings, site, hook, start):
    hanging = site.serve("/hang", hang).replace("http", "json") + "?rto=300"
    settings = settings.replacing({"alert_urls": [hanging, hook.url]})
    for _ in range(3):
        start(deliver, settings)
    for message in ("first", "second"):
        open_alert(database, about("a", message))
    eventually(lambda: hook.letters and site.asked("/hang"))
    resolve_alerts(database, "c", ["a"])
    eventually(lambda: [queue.count for queue in undelivered(database)] == [2])
    assert hook.lines == ["Alert, c: a", "Resolved, c: a"]
    assert [letter["type"] for letter in hook.letters] == ["failure", "success"]
    assert len(site.asked("/hang")) == 1


def test_refusing_receiver_gets_all_in_order_after_growing_pauses_and_leaks_nothing(database, settings, hook, log):
    [channel], hook.status, pauses = enrolled(database, settings), 503, []
    for subjects in ("a", "ab", "b", "ab"):
        settle_alerts(database, "c", list(map(about, subjects)))
    for _ in range(18):
        carry(database, channel)
        pauses += database.execute("SELECT extract(epoch FROM next_turn_at - now()) FROM alert_receivers").fetchone()
        pass_time(database, "5 minutes")
    assert pauses[0] < pauses[8] < pauses[-1] <= 300
    [opened, waiting] = alert_status(settings).lines()
    assert ("alerts: 2" in opened, "(json): 4" in waiting, "503" in waiting) == (True, True, True)
    assert "503" in log.getvalue()
    assert "hemlig" not in log.getvalue() + str(database.execute("TABLE alert_receivers").fetchall())
    hook.status = 200
    carry(database, channel)
    assert hook.lines == ["Alert, c: a", "Alert, c: b", "Resolved, c: a", "Alert, c: a"]
    assert undelivered(database) == []


def test_turn_of_a_dead_courier_runs_out_and_a_rolled_back_alert_is_never_told(database, settings, hook):
    [channel] = enrolled(database, settings)
    with database.transaction(force_rollback=True):
        open_alert(database, about("never"))
    open_alert(database, about("a"))
    assert take_turn(database, channel.receiver, paced=True)
    carry(database, channel)
    assert hook.lines == []
    pass_time(database, "1 minute")
    carry(database, channel)
    assert hook.lines == ["Alert, c: a"]


def test_added_receiver_gets_what_is_open_and_a_corrected_one_its_queue(database, settings, hook, other_hook):
    mistyped = settings.replacing({"alert_urls": [f"{hook.url}-mistyped"]})
    enrolled(database, mistyped)
    settle_alerts(database, "c", [about("past"), about("open")])
    resolve_alerts(database, "c", ["past"])
    enrolled(database, settings)
    for channel in enrolled(database, settings.replacing({"alert_urls": [other_hook.url, hook.url]})):
        carry(database, channel)
    assert hook.lines == ["Alert, c: past", "Alert, c: open", "Resolved, c: past"]
    assert other_hook.lines == ["Alert, c: open"]


def test_flood_names_every_alert_in_a_few_messages(database, settings, hook):
    [channel], subjects = enrolled(database, settings), [f"{'source ' * 9}{number}" for number in range(500)]
    settle_alerts(database, "c", list(map(about, subjects)))
    for _ in range(3):
        carry(database, channel)
    assert hook.lines == [f"Alert, c: {subject}" for subject in subjects]
    assert len(hook.letters) == 2


def test_steady_trickle_is_paced(database, settings, hook):
    [channel] = enrolled(database, settings)
    for number in range(30):
        open_alert(database, about(str(number)))
        carry(database, channel)
    assert len(hook.letters) == 10
    pass_time(database, "1 minute")
    carry(database, channel)
    assert (len(hook.letters), len(hook.lines)) == (11, 30)


@pytest.mark.parametrize("release", [lambda db: pass_time(db, "30 minutes"), lambda db: open_alert(db, about("new"))])
def test_flapping_cause_waits_for_half_an_hour_or_for_other_news(database, settings, hook, release):
    [channel] = enrolled(database, settings)
    for found in [[about("a")], []] * 20:
        settle_alerts(database, "c", found)
        carry(database, channel)
    assert len(hook.letters) == 6
    release(database)
    carry(database, channel)
    assert (len(hook.letters), hook.lines[:40]) == (7, ["Alert, c: a", "Resolved, c: a"] * 20)


@pytest.mark.parametrize(("option", "shown"), [("", "<b>Åsa</b>"), ("&format=html", "&lt;b&gt;Åsa&lt;/b&gt;")])
def test_text_stays_text_in_mail_and_its_headers(option, shown):
    envelopes = []

    async def keep(server, session, envelope):
        envelopes.append(envelope)
        return "250 OK"

    smtp = Controller(SimpleNamespace(handle_DATA=keep), "127.0.0.1", free_port(), server_hostname="localhost")
    smtp.start()
    try:
        url = f"mailto://127.0.0.1:{smtp.port}?from=kvarn@example.org&to=ops@example.org{option}"
        channels(Settings(alert_urls=[url]))[0].send([MARKUP])
    finally:
        smtp.stop()
    [envelope] = envelopes
    mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, mail["Bcc"]) == (["ops@example.org"], None)
    assert mail["Subject"] == "Kvarn: Alert, c: channel Bcc: x localhost"
    assert shown in mail.get_body().get_content()


@pytest.mark.parametrize("option", ["", "?format=markdown", "?blocks=yes"])
def test_text_calls_nobody_in_slack(hook, site, option, monkeypatch):
    from apprise.plugins.slack import NotifySlack

    monkeypatch.setattr(NotifySlack, "webhook_url", site.url)
    site.serve("/T1/B1/hemlig", hook.take)
    channels(Settings(alert_urls=[f"slack://T1/B1/hemlig{option}"]))[0].send([MARKUP])
    sent = json.dumps(hook.letters, ensure_ascii=False)
    assert "Åsa" in sent
    assert [word for word in ("<!channel", "<b>", "@everyone", "github") if word in sent] == []


@pytest.mark.parametrize(
    "url",
    [
        "hemlig",
        "",
        "nosuch://hemlig",
        "slack://hemlig",
        "mailto://a:hemlig@",
        "json://localhost:99999",
        "json://localhost/a, json://localhost/hemlig",
    ],
)
def test_wrong_url_is_refused_by_its_place_and_not_shown(url, hook, log):
    with pytest.raises(SetupError, match=r"alert_urls no\. 2") as refusal:
        check_urls(Settings(alert_urls=[hook.url, url]))
    assert "hemlig" not in str(refusal.value) + log.getvalue()
    assert hook.letters == []


def test_trial_says_what_happened_to_each_receiver_and_writes_no_file(tmp_path, hook, other_hook):
    other_hook.status = 403
    urls = json.dumps([hook.url, other_hook.url, f"json://127.0.0.1:{free_port()}/hemlig", "hemlig"])
    kvarn = InProcess(tmp_path / "home", {"KVARN_ALERT_URLS": urls, "HOME": str(tmp_path)})
    attempts = kvarn.json("alerts", "test", expect=1)
    causes = ["took", "403", "cannot be reached", "not a URL"]
    assert all(cause in attempt["message"] for cause, attempt in zip(causes, attempts, strict=True)), attempts
    assert ("hemlig" in str(attempts), list(tmp_path.iterdir())) == (False, [])


def test_hanging_receiver_is_given_up_on(site, monkeypatch):
    monkeypatch.setattr(receivers, "URL_SECONDS", 0.1)
    [channel] = channels(Settings(alert_urls=[site.serve("/hang", hang).replace("http", "json")]))
    with pytest.raises(UnavailableError, match="within"):
        channel.send([about("a")])


def test_kafka_that_is_away_is_a_failure(monkeypatch):
    monkeypatch.setattr(receivers, "KAFKA_SECONDS", 0.1)
    with pytest.raises(UnavailableError, match="unreachable"):
        Topic(Settings(kafka_bootstrap=f"127.0.0.1:{free_port()}")).send([about("a")])


def test_resolving_by_hand_takes_numbers_and_checks_or_nothing(database, settings):
    for alert in (about("a"), about("b"), Alert(check_name="migration", subject="t", message="m")):
        open_alert(database, alert)
    with pytest.raises(BadInputError, match="check 9,"):
        resolve_by_hand(settings, ["1", "9"])
    resolve_by_hand(settings, ["2", "migration"])
    assert [alert.subject for alert in list_alerts(database)] == ["a"]
    assert len(list_alerts(database, resolved_too=True)) == 3


def test_erased_document_is_not_mentioned(database):
    settle_alerts(database, "c", [about("speech:1", "speech:1"), about("texts", "See speech:12 and speech:1.")])
    erase_mentions(database, ["speech:1"])
    assert [alert.message for alert in list_alerts(database, True)] == ["See speech:12 and (erased)."]
