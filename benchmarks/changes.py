"""How long a change takes from its commit to a reader of `kvarn.changes`, and how fast a backlog goes.

python -m benchmarks.changes
"""

import random
import time
from statistics import median

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from benchmarks.harness import Stack, scratch_stack
from store.database import Connection, connect, snapshot
from streams.kafka import PARTITIONS

TRIES, BACKLOG = 40, 100_000
ANNOUNCE = "INSERT INTO outbox (document_id, change) SELECT 'speech:' || n, 'published' FROM generate_series(1, %s) n"


def seconds_to_arrive(connection: Connection, consumer: Consumer, changes: int) -> float:
    time.sleep(random.uniform(0, 0.2))  # out of step with the relay's rounds
    connection.execute(ANNOUNCE, [changes])
    committed = time.perf_counter()
    while changes:
        changes -= len(consumer.consume(min(changes, 1000), 1))
    return time.perf_counter() - committed


def measure(stack: Stack) -> None:
    services = stack.json("status")["services"]
    consumer = Consumer(services["kafka"]["client"] | {"group.id": "benchmark", "fetch.queue.backoff.ms": 10})
    consumer.assign([TopicPartition("kvarn.changes", number, OFFSET_BEGINNING) for number in range(PARTITIONS)])
    url = services["postgres"]["address"]
    with connect(url) as connection, connect(url) as backup:

        def spread(name: str, changes: int) -> None:
            seconds = [seconds_to_arrive(connection, consumer, changes) for _ in range(TRIES)]
            print(f"{name:48}median {median(seconds):.2f} s, slowest {max(seconds):.2f} s", flush=True)

        spread("one change", 1)
        backup.execute("SET idle_in_transaction_session_timeout = 0")
        with snapshot(backup):
            backup.execute("SELECT count(*) FROM outbox")
            print(f"a backlog: {BACKLOG / seconds_to_arrive(connection, consumer, BACKLOG):,.0f} changes/s", flush=True)
            spread("256 changes, behind a snapshot older than that", 256)
    consumer.close()


if __name__ == "__main__":
    with scratch_stack() as running:
        measure(running)
