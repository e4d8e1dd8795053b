"""python -m benchmarks.faults [--faults 200] [--seed 1] [--short] [--json]

Exits with 1 if the run finds a flaw, and then keeps the logs.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from more_itertools import map_reduce

from benchmarks.faults.disk import with_own_disk
from benchmarks.faults.schedule import SHORT, schedule


def start_again_with_a_disk() -> None:
    folder = Path(tempfile.mkdtemp(prefix="kvarn-fault-run-"))
    (folder / "disk").mkdir()
    own = [sys.executable, "-m", "benchmarks.faults", *sys.argv[1:], f"--folder={folder}"]
    command = [*with_own_disk(folder / "disk"), *own]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("KVARN_") or "CACHE" in name}
    os.execvpe(command[0], command, inherited)


def main(options: Namespace) -> bool:
    from benchmarks.faults.run import Run

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    faults = SHORT if options.short else schedule(options.seed, options.faults)
    report = Run(options.folder, options.seed, faults, two_nodes=not options.short).run()
    print(json.dumps(asdict(report)) if options.json else "\n".join(lines_of(report)))
    if report.flaws:
        print(f"The logs are in {options.folder / 'logs'}", file=sys.stderr)
    else:
        if (options.folder / "disk").is_mount():
            subprocess.run(["umount", "--lazy", options.folder / "disk"], check=True)
        shutil.rmtree(options.folder)
    return not report.flaws


def lines_of(report) -> list[str]:
    groups = {**dict(sorted(map_reduce(report.blows, lambda blow: str(blow.fault)).items())), "all": report.blows}
    return [
        f"{'fault':20}{'times':>6}{'in flight':>11}{'leased':>8}",
        *(
            f"{name:20}{len(blows):6}{sum(b.in_flight for b in blows):11}{sum(b.leased for b in blows):8}"
            for name, blows in groups.items()
        ),
        *(f"Left out, since this system gives the run no disk of its own: {name}" for name in report.left_out),
        "Compared: " + ", ".join(f"{count:,} {name}" for name, count in report.compared.items()),
        *(f"{name}: {value:,}" for name, value in report.figures.items()),
        *([f"FLAW: {flaw}" for flaw in report.flaws] or ["No flaw."]),
    ]


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="the eight faults of the test suite")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--folder", type=Path, help=SUPPRESS)
    if not (options := parser.parse_args()).folder:
        start_again_with_a_disk()
    sys.exit(not main(options))
