"""Which faults come in which order, and how long each lasts."""

from collections import Counter
from itertools import chain, islice
from random import Random
from typing import NamedTuple


class Fault(NamedTuple):
    action: str
    part: str
    seconds: float = 0

    def __str__(self) -> str:
        return f"{self.action} {self.part}"


# How many of 200. Those that take longest to recover from are the fewest.
KILLS = {
    "intake": 12, "driver": 5, "worker": 10, "caller": 10, "node": 5, "head": 4,
    "kafka": 7, "postgres": 12, "model": 14, "collector": 6, "http": 3, "everything": 2,
}  # fmt: skip
FREEZES = {
    "intake": 10, "driver": 6, "worker": 12, "caller": 10, "node": 6, "head": 6,
    "kafka": 10, "postgres": 12, "model": 10, "collector": 4,
}  # fmt: skip
OTHERS = {Fault("rebalance", "intake", 8): 9, Fault("replay", "intake"): 10, Fault("fill", "disk", 6): 5}
# Two freezes of each part are long, and the rest take 1 to 3 s. Kafka's session is 6 s, a lease 15, the wait for a
# frozen Postgres 20, an idle transaction 30, and the driver's patience with an actor 60.
LONG, LONGER = 20, {"driver": 70, "worker": 70, "node": 70, "head": 70, "model": 25}
LONGER_OTHERWISE = 35

# A service that hangs after one fault would be cured by the next kill. So after each volley all work must get done.
VOLLEY = 10
# For the same reason, the widest come first here.
SHORT = [
    Fault("kill", "everything"),
    Fault("stop", "raylet"),
    Fault("kill", "worker"),
    Fault("kill", "model"),
    Fault("kill", "intake"),
    Fault("replay", "intake"),
    Fault("freeze", "postgres", 1),
    Fault("fill", "disk", 2),
]


def schedule(seed: int, faults: int) -> list[Fault]:
    """Decks of 200 faults, each shuffled."""
    random = Random(seed)

    def freezes(part: str) -> list[Fault]:
        lengths = [LONG, LONGER.get(part, LONGER_OTHERWISE), *random.choices((1, 2, 3), k=FREEZES[part] - 2)]
        return [Fault("freeze", part, seconds) for seconds in lengths]

    def deck() -> list[Fault]:
        kills = {Fault("kill", part): times for part, times in KILLS.items()}
        cards = [*Counter(kills | OTHERS).elements(), *chain.from_iterable(map(freezes, FREEZES))]
        return random.sample(cards, len(cards))

    return list(islice(chain.from_iterable(iter(deck, None)), faults))
