"""Has every reader read every window of a file, and merges their findings: by union, never by vote."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from jobs.tenders.windows import Reader, Reading, Window
from schemas.tenders import Verdict


async def read_windows(windows: Iterable[Window], readers: Sequence[Reader], at_once: int) -> dict[int, Verdict]:
    """Each reader goes through the windows at its own pace, `at_once` at a time, so none waits for another."""
    windows, readings = list(windows), []

    async def go_through(reader: Reader, left: Iterable[Window]) -> None:
        for window in left:
            readings.append((reader.name, await reader.read(window)))

    queues = [(reader, iter(windows)) for reader in readers]
    try:
        async with asyncio.TaskGroup() as group:
            for reader, left in queues * min(at_once, len(windows)):
                group.create_task(go_through(reader, left))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return merge(readings)


def merge(readings: Iterable[tuple[str, Reading]]) -> dict[int, Verdict]:
    """One finder is enough, and two clauses never become one. The order of the readings makes no difference."""
    finders, missers = defaultdict[int, set[str]](set), defaultdict[int, set[str]](set)
    categories = defaultdict[int, Counter[str]](Counter)
    for reader, reading in readings:
        for position, category in reading.found.items():
            finders[position].add(reader)
            categories[position].update([category] if category else [])
        for position in reading.missed:
            missers[position].add(reader)
    return {
        position: Verdict(
            found_by=tuple(sorted(finders[position])),
            category=max(sorted(categories[position]), key=categories[position].__getitem__, default=None),
            missed_by=tuple(sorted(missers[position])),
        )
        for position in sorted({*finders, *missers})
    }
