"""The two passes, and the verdict."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import CalledProcessError

from more_itertools import chunked

from benchmarks.faults.comparing import State, differences, state_of, unseen_damages
from benchmarks.faults.feeding import Feeder
from benchmarks.faults.following import Follower, followers
from benchmarks.faults.patience import RECOVERY_SECONDS, StuckError, patiently
from benchmarks.faults.rig import Rig
from benchmarks.faults.schedule import VOLLEY, Fault
from benchmarks.faults.sleeper import wake_a_sleeper
from benchmarks.faults.striking import Blow, Striker
from benchmarks.faults.workload import Workload
from schemas.ledger import Counts
from store.changes import visible_ids
from store.database import Connection, connect
from store.erasure import erase
from store.failures import failures
from store.lookup import look_up
from store.tallies import counts
from streams.kafka import Broker
from streams.status import with_backlog
from tests.scripted import MODEL
from tests.sites import Site, running_site

CHANGES = "SELECT number FROM outbox"
SECONDS_FOR_A_PORTION = 5  # at most, on a busy machine


@dataclass
class Report:
    """The run has passed if there are no `flaws`."""

    blows: list[Blow] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    compared: dict[str, int] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)
    flaws: list[str] = field(default_factory=list)


class Run:
    def __init__(self, folder: Path, seed: int, faults: list[Fault], two_nodes: bool) -> None:
        """The sleeper needs `two_nodes`, for a second worker."""
        self.report = Report()
        self._folder, self._seed, self._two_nodes = folder, seed, two_nodes
        self._rig, self._started = Rig(folder), time.monotonic()
        if not self._rig.disk.is_mount():
            self.report.left_out.append("fill disk")
        self._faults = [fault for fault in faults if str(fault) not in self.report.left_out]
        self._workload = Workload(seed, len(self._faults))

    def run(self) -> Report:
        with running_site() as site, self._rig.started(self._two_nodes):
            try:
                if self._two_nodes:
                    self._sleeper()
                    self._erase_all()
                calm = self._calm_pass(site)
                self._erase_all()
                self._rough_pass(site, calm)
            except StuckError as error:
                self.report.flaws.append(str(error))
            finally:
                self._rig.save_logs()
        return self.report

    def _calm_pass(self, site: Site) -> State:
        self._say("The calm pass")
        with closing(self._feeder(site, "calm")) as feeder:
            for portion in self._workload.portions:
                feeder.release(portion)
            self._settle(feeder, RECOVERY_SECONDS + SECONDS_FOR_A_PORTION * len(self._faults))
        with connect(self._rig.settings.database_url) as connection:
            connection.execute("UPDATE feeds SET next_poll_at = NULL")
            calm = state_of(connection, feeder.feeds)
        self.report.compared = {name: len(rows) for name, rows in calm.items()}
        self.report.flaws += self._flaws_of_calm(calm)
        return calm

    def _flaws_of_calm(self, calm: State) -> Iterator[str]:
        if len(calm["documents"]) != self._workload.documents:
            yield f"the calm pass gave {len(calm['documents'])} documents, and not {self._workload.documents}"
        if set(calm["stories"].values()) != {1}:
            yield "in the calm pass, not every article is in one story"
        for name in ("summaries", "requirements"):
            if not any(row["method"] == MODEL for row in calm[name].values()):
                yield f"the calm pass has no {name} by the model"

    def _sleeper(self) -> None:
        self._say("The sleeper")
        self.report.figures["documents that the sleeper held"], wrote_nothing = wake_a_sleeper(self._rig)
        if not wrote_nothing:
            self.report.flaws.append("the worker that woke after its lease had passed changed the store, or died")

    def _erase_all(self) -> None:
        """With their vectors and the model's replies, so that the next pass computes everything again."""
        with connect(self._rig.settings.database_url) as connection:
            erase(connection, [id for (id,) in connection.execute("SELECT id FROM documents")])

    def _rough_pass(self, site: Site, calm: State) -> None:
        with closing(self._feeder(site, "rough")) as feeder, followers(self._rig.settings) as copies:
            striker, began = Striker(self._rig, feeder, self._seed), time.monotonic()
            recoveries = []
            for volley in chunked(zip(self._faults, self._workload.portions, strict=True), VOLLEY):
                for fault, portion in volley:
                    self.report.blows.append(blow := striker.strike(fault, portion))
                    self._say(f"{len(self.report.blows)} {blow}")
                striker.await_the_lasting()
                recoveries.append(self._await_recovery(feeder, copies))
            self.report.figures |= {
                "seconds of the rough pass": round(time.monotonic() - began),
                "seconds to recover from a volley, median": round(median(recoveries)),
                "seconds to recover from a volley, longest": round(max(recoveries)),
            }
            self._say("The verdict")
            with connect(self._rig.settings.database_url) as connection:
                self.report.flaws += differences(calm, state_of(connection, feeder.feeds))
                self.report.flaws += unseen_damages(connection, feeder.feeds)
                self.report.flaws += self._flaws_of_counts(connection, striker.replayed)
                for name, follower in copies.items():
                    self.report.flaws += _flaws_of_copy(connection, name, follower)
        self.report.flaws += self._flaws_of_stack(striker)

    def _feeder(self, site: Site, name: str) -> Feeder:
        feeder = Feeder(self._rig.settings, site, self._folder, name)
        self._rig.stack.run("feeds", "add", *feeder.feeds)
        return feeder

    def _await_recovery(self, feeder: Feeder, copies: dict[str, Follower]) -> float:
        """Returns the seconds until all work is done, every service is ready and the followers have every change."""
        began = time.monotonic()
        self._settle(feeder)
        patiently(self._rig.is_ready, "a service is not back")
        for name, follower in copies.items():
            patiently(partial(self._has_every_change, follower), f"the {name} follower lacks changes")
        with connect(self._rig.settings.database_url) as connection:
            self._say(f"Recovered in {(seconds := time.monotonic() - began):.0f} s: {counts(connection)}")
        return seconds

    def _has_every_change(self, follower: Follower) -> bool:
        with connect(self._rig.settings.database_url) as connection:
            return {number for (number,) in connection.execute(CHANGES)} <= follower.numbers

    def _settle(self, feeder: Feeder, seconds: float = RECOVERY_SECONDS) -> None:
        broker = Broker(self._rig.settings)

        def is_idle() -> bool:
            with connect(self._rig.settings.database_url) as connection:
                if not feeder.is_through(connection):
                    return False
                state = with_backlog(connection, broker)
                return not (state.waiting or state.running)

        patiently(is_idle, "work is outstanding", seconds)

    def _flaws_of_counts(self, connection: Connection, replayed: int) -> Iterator[str]:
        """Every record in Kafka is counted once, and once more for each replay that reached it."""
        events = Broker(self._rig.settings).backlog({}) + replayed
        self.report.figures |= {"events": events, "of them replayed": replayed}
        if (found := counts(connection)) != Counts(events, events, 0, 0, 0):
            yield f"{events} events were read, but the counts are {found}"
        yield from (f"{failure.id} failed: {failure.reason}" for failure in failures(connection))

    def _flaws_of_stack(self, striker: Striker) -> Iterator[str]:
        if not self._rig.is_first_start():
            yield "the supervisor has died"
            return
        if orphans := striker.orphans():
            yield f"killed services have left processes: {orphans}"
        try:
            self._rig.stack.run("check")
        except CalledProcessError as error:
            yield f"`kvarn check` failed: {error.stdout}"

    def _say(self, line: str) -> None:
        print(f"{time.strftime('%X')} {time.monotonic() - self._started:5.0f} s  {line}", file=sys.stderr, flush=True)


def _flaws_of_copy(connection: Connection, name: str, follower: Follower) -> Iterator[str]:
    documents = {id: look_up(connection, id).model_dump(mode="json") for id in visible_ids(connection, "", (), 10**9)}
    copy = f"the {name} follower's documents"
    yield from differences({copy: documents}, {copy: follower.documents})
