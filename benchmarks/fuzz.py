"""Damaged and repetitive input for every parser: `python -m benchmarks.fuzz [NAME...]`.

A parser is at fault if it raises an error that is not its own, breaks an invariant, hangs, fills memory, or takes far
more than ten times as long for ten times the input. The first input that shows each fault is saved.
"""

import argparse
import itertools
import logging
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.fuzzing.mutations import mutated, pumped
from benchmarks.fuzzing.targets import Target, with_a_store, without_a_store

MEMORY = 3 * 2**30
HANG_SECONDS = 3
SMALL, LARGE = 3000, 30_000
NOTICEABLE_SECONDS = 0.1
STEEPEST = 35  # linear is 10, and quadratic 100
ROOT = str(Path(__file__).parents[1])


class Hang(BaseException):
    """No parser catches it."""


class Trial:
    def __init__(self, name: str, target: Target, folder: Path) -> None:
        self.name, self.target, self.folder = name, target, folder
        self.counts, self.faults = Counter[str](), set[str]()

    def run(self, seconds: float, seed: int) -> None:
        """Half of the time for each kind of input."""
        assert all(map(self.target.accepts, self.target.seeds)), f"a seed of {self.name} is refused"
        for attempt in (self._damage, self._pump):
            deadline = time.process_time() + seconds / 2
            for case in itertools.takewhile(lambda _, end=deadline: time.process_time() < end, itertools.count()):
                attempt(self.target.seeds[case % len(self.target.seeds)], f"{seed} {case}")

    def _damage(self, sound: bytes, case: str) -> None:
        self.counts["damaged"] += 1
        self._seconds(mutated(sound, Random(case)))

    def _pump(self, sound: bytes, case: str) -> None:
        self.counts["pumped"] += 1
        raw = pumped(sound, Random(case), LARGE)
        if (large := self._seconds(raw)) > NOTICEABLE_SECONDS:
            small = self._seconds(pumped(sound, Random(case), SMALL))
            if small and large > STEEPEST * small and self._seconds(raw) > STEEPEST * small:
                self._report(f"{large / small:.0f} times the time, {large:.2f} s", raw)

    def _seconds(self, raw: bytes) -> float:
        """0 after a fault."""
        started = time.thread_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            self.counts["refused"] += not self.target.accepts(raw)
        except (Exception, Hang) as error:  # noqa: BLE001
            frames = traceback.extract_tb(error.__traceback__)
            *_, last = (
                one for one in frames if ".venv" not in one.filename and ROOT in one.filename and one.name != "_hang"
            )
            self._report(f"{type(error).__name__} at {last.filename.removeprefix(ROOT)}:{last.lineno}", raw, error)
            return 0
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.thread_time() - started

    def _report(self, fault: str, raw: bytes, detail: object = "") -> None:
        if fault not in self.faults:
            self.faults.add(fault)
            (path := self.folder / f"{self.name} {len(self.faults)}").write_bytes(raw)
            print(f"FAULT {path}: {fault} {str(detail)[:100]!r}", flush=True)


def _hang(*_: object) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these parsers")
    parser.add_argument("--seconds", type=float, default=4, help="of processor time for each parser")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", nargs=2, metavar=("OWNER", "READER"), help="URLs, for SQL and conditions")
    options = parser.parse_args()
    targets = without_a_store() | (with_a_store(*options.store) if options.store else {})
    logging.disable()
    signal.signal(signal.SIGVTALRM, _hang)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    folder, total, faults = Path(tempfile.mkdtemp(prefix="kvarn-faults-")), Counter[str](), 0
    for name in options.names or targets:
        (trial := Trial(name, targets[name], folder)).run(options.seconds, options.seed)
        print(name, dict(trial.counts), flush=True)
        total, faults = total + trial.counts, faults + len(trial.faults)
    print(f"{dict(total)}, {faults} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
