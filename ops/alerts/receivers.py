"""Where alerts go: the topic, and each of `alert_urls` through Apprise.

Any part of a URL may be a secret, even its host. So a receiver goes by its place in the list and its scheme, and none
of Apprise's own words are passed on.
"""

import hashlib
import logging
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from ops.alerts.letters import compose
from schemas.alerts import Alert, Receiver
from schemas.errors import SetupError, UnavailableError
from schemas.settings import Settings
from streams.alerts import send_alerts

if TYPE_CHECKING:
    from apprise import AppriseResult, NotifyBase

KAFKA = Receiver("kafka", "Kafka", "kafka")
KAFKA_SECONDS, URL_SECONDS = 10, 30
LEAST_ROOM = 500
LOOKS: dict[str, Any] = {"app_id": "Kvarn", "app_desc": "", "app_url": "", "image_url_mask": "", "image_url_logo": ""}
SCHEME = re.compile(r"([a-z0-9]{1,20})://", re.IGNORECASE)
SECOND_URL = re.compile(r"[\s,;][a-z0-9]{1,20}://", re.IGNORECASE)
HTTP_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")


@dataclass(frozen=True)
class Topic:
    """Programs read it, so each opening and resolution is a record of its own and goes at once."""

    settings: Settings = field(repr=False)
    receiver = KAFKA
    paced = False

    def send(self, news: Sequence[Alert]) -> int:
        send_alerts(self.settings, news, KAFKA_SECONDS)
        return len(news)


@dataclass(frozen=True)
class Url:
    url: str = field(repr=False)
    receiver: Receiver
    paced = True

    def send(self, news: Sequence[Alert]) -> int:
        """Sends one message, and returns how many it told of."""
        from apprise import Apprise, AppriseResultStatus

        service = self.service()
        letter = compose(news, max(service.body_maxlen * 4 // 5, LEAST_ROOM))  # escaping takes the rest
        kind = "success" if all(alert.resolved_at for alert in news[: letter.covers]) else "failure"
        result = _in_time(partial(Apprise(service).notify, letter.body, letter.title, kind, body_format="text"))
        if result is None or result.status != AppriseResultStatus.SUCCESS:
            raise UnavailableError(f"{_cause(result)}. Check the URL and the server, then run `kvarn alerts test`.")
        return letter.covers

    def service(self) -> "NotifyBase":
        """It keeps nothing on disk, and its messages load no pictures from elsewhere."""
        from apprise import Apprise, AppriseAsset

        if SECOND_URL.search(self.url):  # the first would be sent the second's secret
            raise SetupError(f"{self.receiver.name} holds several URLs. Give each its own quotes in the list.")
        for talker in ("apprise", "urllib3"):
            logging.getLogger(talker).propagate = False
        asset = AppriseAsset(storage_mode="memory", pgp_autogen=False, pem_autogen=False, service_timeout=0, **LOOKS)
        service = Apprise.instantiate(self.url, asset)
        if service is None or not len(service) or (service.port or 0) > 65535:
            raise SetupError(
                f"{self.receiver.name} is not a URL that Apprise can use. Write it as Apprise's manual says for that "
                "service, such as mailtos://USER:PASSWORD@HOST?to=ADDRESS, and a password's @, / and # as %40, %2F "
                "and %23."
            )
        return service


Channel = Topic | Url


def channels(settings: Settings) -> list[Channel]:
    return [*([Topic(settings)] if settings.kafka_bootstrap else []), *_urls(settings)]


def check_urls(settings: Settings) -> None:
    """Refuses one that can never work. It sends nothing."""
    for url in _urls(settings):
        url.service()


def _urls(settings: Settings) -> list[Url]:
    places = {url.strip(): place for place, url in enumerate(settings.alert_urls, 1)}
    return [Url(url, _receiver(url, place)) for url, place in places.items()]


def _receiver(url: str, place: int) -> Receiver:
    """The id is a slow hash, so that a copy of the database is of little use for guessing a password."""
    id = hashlib.pbkdf2_hmac("sha256", url.encode(errors="replace"), b"kvarn alerts", 50_000, 8).hex()
    scheme = match[1].lower() if (match := SCHEME.match(url)) else "no scheme"
    return Receiver(id, f"alert_urls no. {place} ({scheme})", scheme)


def _in_time(notify: Callable[[], "AppriseResult"]) -> "AppriseResult | None":
    """Apprise's own time limit uses a pool, which one hanging receiver can fill and which holds up the exit."""
    results: list[AppriseResult] = []
    thread = threading.Thread(target=lambda: results.append(notify()), daemon=True)
    thread.start()
    thread.join(URL_SECONDS)
    return next(iter(results), None)


def _cause(result: "AppriseResult | None") -> str:
    if result is None:
        return f"It did not answer within {URL_SECONDS} s"
    said = " ".join(entry.message for outcome in result.results for entry in outcome.logs())
    if status := HTTP_STATUS.search(said):
        return f"It answered with HTTP status {status[1]}"
    return "It cannot be reached, did not answer in time, or refused the login or the message"
