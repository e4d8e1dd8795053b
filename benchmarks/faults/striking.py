"""Aims each fault at work in flight, and strikes. A fault that lasts goes on beside those that follow."""

import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import psutil

from benchmarks.faults.disk import keep_full
from benchmarks.faults.feeding import Feeder
from benchmarks.faults.patience import StuckError, patiently
from benchmarks.faults.rig import Rig, living, send_signal, status_of
from benchmarks.faults.schedule import Fault
from benchmarks.faults.workload import Portion
from ops.stack.layout import KVARN_SERVICES, SERVERS
from schemas.errors import UnavailableError
from schemas.ledger import EXTRACT, PREPARE, SUMMARISE
from store.database import connect
from store.ledger import LEASE_TIME

AIMING_SECONDS = 8
SERVICE_OF = {"driver": "workers", "head": "ray", "raylet": "ray"}
STEPS_OF = {"worker": [PREPARE], "caller": [SUMMARISE, EXTRACT], "model": [SUMMARISE, EXTRACT]}
# These are struck as a portion arrives. The others are struck when a worker has some of it in hand.
AT_THE_DOOR = ("intake", "kafka", "collector")

# A dead worker's leases look live too, but are not renewed.
IN_FLIGHT = """
SELECT EXISTS (SELECT FROM work WHERE state <> 'failed'),
       EXISTS (SELECT FROM work WHERE step = ANY(%s) AND lease_until > now() + %s - interval '2.5 seconds')
"""
REWIND = "UPDATE positions SET skipped = skipped - next_offset, next_offset = 0 RETURNING old.next_offset"


@dataclass(frozen=True)
class Blow:
    """`in_flight`: events were being sent or were in the ledger. `leased`: a living worker had some in hand."""

    fault: Fault
    in_flight: bool
    leased: bool

    def __str__(self) -> str:
        lasting = f" for {self.fault.seconds:g} s" if self.fault.seconds else ""
        return (
            f"{self.fault}{lasting}: {'leased' if self.leased else 'in flight' if self.in_flight else 'no work seen'}"
        )


class Striker:
    def __init__(self, rig: Rig, feeder: Feeder, seed: int) -> None:
        self.replayed = 0
        self._rig, self._feeder, self._random = rig, feeder, Random(seed)
        self._threads, self._lasting = ThreadPoolExecutor(32), dict[str, Future[None]]()
        self._doomed: list[psutil.Process] = []

    def strike(self, fault: Fault, portion: Portion) -> Blow:
        """Waits for its target to be back from earlier faults, which is all the calm that there is."""
        if earlier := self._lasting.get(str(fault)):
            earlier.result()
        targets = patiently(lambda: self._targets(fault), f"{fault.part} has not come back")
        self._feeder.release(portion)
        blow = self._aim(fault)
        match fault.action:
            case "kill" | "stop":
                self._end(fault, living(targets) or self._targets(fault))
            case "freeze":
                self._freeze(fault, living(targets) or self._targets(fault))
            case "replay":
                patiently(self._rewind, "the positions cannot be set back")
                send_signal(self._rig.members("intake"), signal.SIGTERM)
            case "rebalance":
                self._meanwhile(fault, self._join_group, fault.seconds, self._random.random() < 0.5)
            case "fill":
                self._meanwhile(fault, keep_full, self._rig.disk, fault.seconds)
        return blow

    def await_the_lasting(self) -> None:
        for lasting in self._lasting.values():
            lasting.result()

    def orphans(self) -> list[psutil.Process]:
        """What is left of services whose server was killed."""
        return living(self._doomed)

    def _targets(self, fault: Fault) -> list[psutil.Process]:
        """A kill takes a service's server alone, and leaves the rest to Kvarn. A freeze takes all of it."""
        rig, service = self._rig, SERVICE_OF.get(fault.part, fault.part)
        if not rig.is_first_start():
            raise StuckError("the supervisor has died")
        servers = rig.servers()
        match fault.part:
            case "everything" | "disk":
                return list(servers.values()) * (len(servers) == len(SERVERS + KVARN_SERVICES))
            case "raylet":
                return rig.raylets("ray")
            case "worker" | "caller":
                return self._random.sample(awake := _awake(rig.members(service)), min(1, len(awake)))
            case "node" | "model":
                return _awake(rig.members(service)) if service == "model" or rig.raylets("node") else []
        if not (server := _awake([servers[service]] if service in servers else [])):
            return []
        return rig.members(service) if fault.action == "freeze" else server

    def _aim(self, fault: Fault) -> Blow:
        at_the_door = fault.part in AT_THE_DOOR
        deadline = time.monotonic() + (self._random.uniform(0, 0.3) if at_the_door else AIMING_SECONDS)
        steps, outstanding, leased = STEPS_OF.get(fault.part, [PREPARE, SUMMARISE, EXTRACT]), False, False
        while time.monotonic() < deadline and not leased:
            with suppress(UnavailableError):
                if self._postgres_is_awake():
                    with connect(self._rig.settings.database_url) as connection:
                        while time.monotonic() < deadline and not leased:
                            outstanding, leased = connection.execute(IN_FLIGHT, [steps, LEASE_TIME]).fetchone()
                            time.sleep(0 if leased else 0.02)
            time.sleep(0 if leased else 0.1)
        return Blow(fault, outstanding or self._feeder.is_sending(), leased)

    def _postgres_is_awake(self) -> bool:
        return bool(_awake(self._rig.members("postgres")))

    def _end(self, fault: Fault, targets: list[psutil.Process]) -> None:
        services = SERVERS + KVARN_SERVICES if fault.part == "everything" else [SERVICE_OF.get(fault.part, fault.part)]
        if targets and fault.part not in STEPS_OF:
            self._doomed += [process for service in services for process in self._rig.members(service)]
        send_signal(targets, signal.SIGKILL if fault.action == "kill" else signal.SIGTERM)

    def _freeze(self, fault: Fault, targets: list[psutil.Process]) -> None:
        send_signal(targets, signal.SIGSTOP)
        if fault.part == "postgres":  # with the sessions that have begun since
            send_signal(targets := self._rig.members("postgres"), signal.SIGSTOP)
        self._meanwhile(fault, lambda: time.sleep(fault.seconds) or send_signal(targets, signal.SIGCONT))

    def _rewind(self) -> bool:
        with connect(self._rig.settings.database_url) as connection:
            connection.execute("SET lock_timeout = '1s'")
            self.replayed += sum(offset for (offset,) in connection.execute(REWIND))
        return True

    def _join_group(self, seconds: float, leaves_politely: bool) -> None:
        intake = self._rig.start_second_intake()
        time.sleep(seconds)
        intake.send_signal(signal.SIGTERM if leaves_politely else signal.SIGKILL)

    def _meanwhile(self, fault: Fault, action: Callable[..., None], *arguments: object) -> None:
        self._lasting[str(fault)] = self._threads.submit(action, *arguments)


def _awake(known: list[psutil.Process]) -> list[psutil.Process]:
    return [process for process in living(known) if status_of(process) != psutil.STATUS_STOPPED]
