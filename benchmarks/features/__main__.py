"""Every feature on a scratch stack, through the command line, HTTP, the console's pages and MCP.

    python -m benchmarks.features ARCHIVE ARTICLES.jsonl SMALL_PACK LARGE_PACK [SEED]

Each pack is a folder with a PDF in it. Times are in ms: the first call and a warm one by the clock, and a warm one's
processor time in the command, the HTTP service and Postgres. The last is also given as a multiple of the floor, which
is `kvarn --help`, `/health/live` or an MCP ping. `stdio` is MCP through `kvarn mcp`.
"""

import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from pathlib import Path

from benchmarks.features.cases import FLOOR, GROUPS, PACKS, Feature
from benchmarks.features.inputs import Inputs
from benchmarks.features.rig import Cost, Rig, rigged
from benchmarks.harness import scratch_stack

ROUND_SECONDS = 0.3  # processor time is counted in hundredths of a second
IDLE_SECONDS = 5  # for the HTTP service to warm up, as it does before a user has typed anything
ANSWERING = ("http", "postgres")
COLUMNS = "{:>7}{:>8}{:>8}{:>8}{:>7}"


def first_and_warm(rig: Rig, call: Callable[[], object], writes: bool) -> tuple[Cost, Cost]:
    """Of a quick call the cheaper of two rounds counts, since the services have upkeep that comes in bursts."""
    if writes:
        return (only := rig.cost_of(call)), only
    first, warm = rig.cost_of(call, *ANSWERING), _mean_of_a_round(rig, call)
    if warm.processor < ROUND_SECONDS:
        warm = min(warm, _mean_of_a_round(rig, call), key=attrgetter("processor"))
    return first, warm


def _mean_of_a_round(rig: Rig, call: Callable[[], object]) -> Cost:
    calls = 0

    def repeat() -> None:
        nonlocal calls
        end = time.perf_counter() + ROUND_SECONDS
        while time.perf_counter() < end:
            call()
            calls += 1

    total = rig.cost_of(repeat, *ANSWERING)
    return Cost(total.wall / calls, total.processor / calls)


def report(rig: Rig, features: Iterable[Feature]) -> None:
    print(" " * 26 + COLUMNS.format("input", "first", "warm", "cpu", "floors") * 2)
    floors: dict[str, float] = {}
    for feature in features:
        for door, call in feature.calls(rig).items():
            line = f"{feature.name:20}{door:6}"
            for size in feature.sizes:
                first, warm = first_and_warm(rig, partial(call, size), feature.writes)
                if feature.name == FLOOR:
                    floors[door] = warm.processor
                floor = floors.get("http" if door == "page" else door)
                times = (f"{seconds * 1000:.{int(seconds < 0.01)}f}" for seconds in (first.wall, *warm))
                line += COLUMNS.format(size, *times, f"{warm.processor / floor:.1f}" if floor else "")
            print(line, flush=True)


def main(archive: str, articles: str, small: str, large: str, seed: str = "0") -> None:
    inputs = Inputs(Path(archive), Path(articles), int(seed))
    packs = dict(zip(PACKS, map(Path, (small, large)), strict=True))
    with scratch_stack() as stack, rigged(stack, inputs, packs) as rig:
        time.sleep(IDLE_SECONDS)
        report(rig, (feature for group in GROUPS for feature in group(rig)))


if __name__ == "__main__":
    main(*sys.argv[1:])
