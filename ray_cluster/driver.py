"""The `workers` service: keeps Kvarn's actors on the Ray cluster, and says what stands in their way."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import ray
from ray.autoscaler.sdk import request_resources
from ray.exceptions import RayError

from ray_cluster import crews, replicas
from ray_cluster.demand import LARGEST_BACKLOG, Bundles, demand
from ray_cluster.models import ROLES
from ray_cluster.nodes import Node, living_nodes
from ray_cluster.reach import is_local_database, not_a_node, require_node
from ray_cluster.recipes import model_steps
from ray_cluster.reprocessing import Steward
from schemas.errors import SetupError, UnavailableError
from schemas.ledger import EMBED, EXTRACT, PREPARE, SUMMARISE
from schemas.settings import Settings
from store import ledger
from store.database import Connection
from store.heartbeats import beat
from store.pool import Pool

DEMAND_SECONDS = 10
REQUESTS_PER_FILE = 50  # ten windows, and five replicas for each
LOCAL_DATABASE = (
    "nodes on other machines take no work, since they cannot reach a Postgres on this machine's loopback."
    " Set database_url to an address that every node reaches."
)


def serve(settings: Settings) -> None:
    """Ray turns SIGTERM into SystemExit, and the actors' leases are handed back on the way out."""
    _join(settings.ray_address)
    driver = Driver(settings)
    Steward(settings.database_url, model_steps(settings)).start()
    try:
        with Pool(settings.database_url) as store:
            while True:
                driver.tend()
                with suppress(UnavailableError), store.connection() as connection:
                    driver.consult(connection)
                driver.wait()
    finally:
        driver.leave()


def _join(address: str | None) -> None:
    require_node(address)
    try:
        ray.init(address, logging_level=logging.WARNING)
    except (ConnectionError, RayError) as error:
        raise UnavailableError(f"Ray at {address} is unreachable: {error}") from error
    except RuntimeError as error:
        if "node to connect to" in str(error):
            raise not_a_node(address) from error
        raise SetupError(f"ray_address: {address} cannot be joined: {error}") from error


class Driver:
    def __init__(self, settings: Settings) -> None:
        self._replicas = replicas.Replicas(settings)
        self._workers = crews.Workers(settings, self._replicas.embedder_share)
        self._pools = [self._workers.pool, *self._replicas.pools.values()]
        castings = settings.castings()
        self._castings = {name: self._replicas.with_key(castings[name]) for name in ROLES if name in castings}
        self._callers = crews.Callers(settings, self._castings) if self._castings else None
        if self._callers:
            self._pools.append(self._callers.pool)
        self._store_is_local = is_local_database(settings.database_url or "")
        self._backlogs = {PREPARE: 0, SUMMARISE: 0, EXTRACT: 0}
        self._demand: Bundles = []
        self._demand_until = 0.0
        self._reported: set[str] = set()
        self._nodes = living_nodes()
        if self._shuts_nodes_out() and not any(node.cpus for node in self._near_store()):
            raise SetupError(f"No worker can start: {LOCAL_DATABASE}")

    def tend(self) -> None:
        self._nodes = living_nodes()
        self._replicas.tend(self._nodes, self._to_ask())
        self._workers.tend(self._near_store(), self._backlogs[PREPARE])
        if self._callers:
            addresses = {casting.label: self._replicas.urls(casting) for casting in self._castings.values()}
            self._callers.tend(self._near_store(), self._backlogs[SUMMARISE] + self._backlogs[EXTRACT], addresses)

    def consult(self, connection: Connection) -> None:
        """Only the autoscaler needs a large backlog counted."""
        due = time.monotonic() >= self._demand_until
        enough = LARGEST_BACKLOG if due else max(crews.BACKLOG, replicas.BACKLOG)
        self._backlogs = {step: ledger.backlog(connection, step, enough) for step in self._backlogs}
        self._backlogs[PREPARE] += ledger.backlog(connection, EMBED, enough)
        if due:
            self._demand_until = time.monotonic() + DEMAND_SECONDS
            to_write = [(model.vllm, self._to_ask()[label]) for label, model in self._replicas.models.items()]
            self._ask_for(demand(self._backlogs[PREPARE], to_write))
        self._replicas.announce(connection)
        self._report(connection)

    def wait(self) -> None:
        """For a second, or until an actor has been placed, has started or has ended."""
        if ends := [post.stage_end for pool in self._pools for post in pool.posts]:
            ray.wait(ends, timeout=1)
        else:
            time.sleep(0.5)

    def leave(self) -> None:
        for pool in self._pools:
            pool.dismiss_all()
        self._ask_for([])

    def _to_ask(self) -> Counter[str]:
        """About how many requests wait for each model, by label."""
        files, requests = self._backlogs[EXTRACT], Counter[str]()
        by_role = {"summariser": self._backlogs[SUMMARISE], "reader": REQUESTS_PER_FILE * files, "classifier": files}
        for name, casting in self._castings.items():
            requests[casting.label] += by_role[name]
        return requests

    def _near_store(self) -> Sequence[Node]:
        return [node for node in self._nodes if node.near or not self._store_is_local]

    def _shuts_nodes_out(self) -> bool:
        return self._store_is_local and any(node.cpus and not node.near for node in self._nodes)

    def _ask_for(self, bundles: Bundles) -> None:
        if bundles != self._demand:
            request_resources(bundles=bundles)
            self._demand = bundles

    def _report(self, connection: Connection) -> None:
        """A worker beats as `workers` itself, which `up` waits for. The driver does only while there is none."""
        problems = {
            "workers on Ray" if self._workers.pool.working else "workers": self._workers.problems,
            "callers on Ray": self._callers.pool.problems if self._callers else [],
            "vllm": self._replicas.problems(self._nodes),
            "ray": [LOCAL_DATABASE] if self._shuts_nodes_out() else [],
        }
        troubled = {name for name, lines in problems.items() if lines}
        for name in troubled | self._reported - {"workers"}:
            beat(connection, name, "; ".join(problems.get(name, [])) or None)
        self._reported = troubled
