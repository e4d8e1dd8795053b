"""Metrics for Prometheus. But for those of requests, they are read from the store, so every process gives the same."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from schemas.errors import KvarnError
from schemas.kinds import Kind
from schemas.ledger import EMBED, EXTRACT, PREPARE, SUMMARISE
from schemas.settings import Settings
from serving.monitoring.health import Service, services
from serving.monitoring.probes import Probe
from serving.needs import Granted, Shared
from store.database import connect
from store.measures import Measures, ModelUse, measure
from store.positions import positions
from streams.kafka import Broker
from streams.status import STATUS_PATIENCE_SECONDS

router = APIRouter(tags=["operations"])

NO_WORK = dict.fromkeys(product((PREPARE, SUMMARISE, EXTRACT, EMBED), ("waiting", "running", "failed")), 0)


def _measures(settings: Settings) -> Measures:
    with connect(settings.database_url) as connection:
        return measure(connection)


def _unread(settings: Settings) -> Counter[str]:
    with connect(settings.database_url) as connection:
        read = positions(connection)
    return Broker(settings, STATUS_PATIENCE_SECONDS).unread(read)


MEASURES, UNREAD = Probe("Postgres", _measures), Probe("Kafka", _unread)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(shared: Shared, grant: Granted, request: Request) -> PlainTextResponse:
    """In Prometheus's text format. What a server that is away would have told is left out."""
    grant.require_everything()
    found = await asyncio.gather(services(shared.settings), UNREAD(shared.settings), MEASURES(shared.settings))
    text = generate_latest(Scrape(*found)) + generate_latest(request.app.state.request_seconds)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass(frozen=True)
class Scrape:
    services: dict[str, Service]
    unread: Counter[str] | KvarnError
    store: Measures | KvarnError

    def collect(self) -> Iterator[Metric]:
        known = {name: service.state == "up" for name, service in self.services.items() if service.state != "unknown"}
        yield _gauges("service_up", "1 if the service can work.", "service", known)
        if not isinstance(self.unread, KvarnError):
            yield _gauges("unread_events", "Events in Kafka that intake has not read.", "topic", self.unread)
        if not isinstance(self.store, KvarnError):
            yield from _throughput(self.store)
            yield from _model_use(self.store.model_use)
            yield from _upkeep(self.store)


def _throughput(store: Measures) -> Iterator[Metric]:
    events = asdict(store.events)
    yield _counter("accepted_events", "Events that intake has taken.", events.pop("accepted"))
    yield _gauges("events", "The accepted events, by where they stand.", "state", events)
    yield _gauges("work", "Pieces of work that are not done.", "step state", NO_WORK | store.work)
    yield _gauges("documents", "Visible documents.", "kind", dict.fromkeys(map(str, Kind), 0) | store.documents)
    yield _counter("embedded_passages", "Passages that have been embedded.", store.embedded_passages)
    yield _counter("llm_calls", "Calls that the workers have made to language models.", store.llm_calls)


def _model_use(uses: list[ModelUse]) -> Iterator[Metric]:
    calls, tokens = {(use.role, use.outcome): use.calls for use in uses}, Counter[tuple[str, str]]()
    for use in uses:
        tokens.update({(use.role, "prompt"): use.prompt_tokens, (use.role, "completion"): use.completion_tokens})
    yield _gauges("llm_calls_last_hour", "Replies of language models in the last hour.", "role outcome", calls)
    yield _gauges("llm_tokens_last_hour", "Tokens of language models in the last hour.", "role part", tokens)


def _upkeep(store: Measures) -> Iterator[Metric]:
    yield _gauge("open_alerts", "Alerts that are not resolved.", store.open_alerts)
    if store.checked_at:
        yield _gauge("last_check_timestamp_seconds", "When the checks last ran.", store.checked_at.timestamp())
        yield _gauge("failed_checks", "Checks that failed when they last ran.", store.failed_checks)
    if store.night and (ended_at := store.night.ended_at):
        yield _gauge("last_night_timestamp_seconds", "When the last nightly run ended.", ended_at.timestamp())
        yield _gauge("last_night_success", "1 if it had no fault and no check failed.", store.night.success)


def _counter(name: str, about: str, value: float) -> Metric:
    return CounterMetricFamily(f"kvarn_{name}", about, value)


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"kvarn_{name}", about, value)


def _gauges(name: str, about: str, labels: str, values: Mapping[Any, float]) -> Metric:
    """A key is a label's value, or a tuple with one for each label."""
    family = GaugeMetricFamily(f"kvarn_{name}", about, labels=labels.split())
    for key, value in values.items():
        family.add_metric(key if isinstance(key, tuple) else [key], value)
    return family
