"""`kvarn migrate` beside a bare `COPY | COPY` pipe and pgcopydb, on the same invented rows.

    python -m benchmarks.migration URL speeches|passages ROWS... [--delete-source]

URL is a superuser's, on a server where databases may be made and dropped. Passages need pgvector. psql must be on the
PATH, and pgcopydb is measured if it is. Times are of whole commands, and memory is the command's peak.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.databases import scratch_database

TABLES = {
    "speeches": "CREATE TABLE speeches (id bigint PRIMARY KEY, speaker text, spoken_at timestamptz, text text)",
    "passages": "CREATE EXTENSION vector;"
    " CREATE TABLE passages (id bigint PRIMARY KEY, document_id text, text text, embedding vector(384))",
}

# Words of uneven frequency, which compress about as prose does. A speech is 2,500 characters of them.
PROSE = """
CREATE TEMP TABLE prose AS
SELECT part, string_agg(left(md5(word::text), 2 + word % 8), ' ') AS text
FROM (SELECT n % 1000 AS part, (exp(random() * 9))::int AS word FROM generate_series(1, 600000) n) words GROUP BY part
"""
ROWS = {
    "speeches": "INSERT INTO speeches SELECT n, 'Speaker ' || n % 349, now() - n * interval '1 minute',"
    " n || substr(text, 1 + n % 499, 2500) FROM generate_series(1, {rows}) n JOIN prose ON part = n % 1000",
    "passages": "INSERT INTO passages SELECT n, 'speech:' || n / 9, n || left(text, 300), embedding"
    " FROM generate_series(1, {rows}) n JOIN (SELECT part, left(text, 300) AS text,"
    " ARRAY(SELECT random() + 0 * part FROM generate_series(1, 384))::vector AS embedding FROM prose OFFSET 0) parts"
    " ON part = n % 1000",
}


def pipe(source: str, destination: str, table: str) -> float:
    started = time.perf_counter()
    with subprocess.Popen(["psql", "-Xc", f"COPY {table} TO STDOUT", source], stdout=subprocess.PIPE) as reader:
        subprocess.run(["psql", "-Xqc", f"COPY {table} FROM STDIN", destination], stdin=reader.stdout, check=True)
    return time.perf_counter() - started


def pgcopydb(source: str, destination: str) -> float:
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        for action in (["clone"], ["compare", "data"]):
            sides = ["--source", source, "--target", destination, "--dir", folder]
            subprocess.run(["pgcopydb", *action, *sides], check=True, capture_output=True)
    return time.perf_counter() - started


def kvarn(source: str, destination: str, table: str, options: list[str]) -> tuple[float, float, dict[str, object]]:
    """Seconds, MiB, and the command's answer."""
    command = [str(Path(sys.executable).with_name("kvarn")), "migrate", "--from", source, "--to", destination]
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--table", table, "--json", *options],
            env=os.environ | {"KVARN_HOME": home},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdout
        answer = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss
    return time.perf_counter() - started, peak / (2**20 if sys.platform == "darwin" else 2**10), answer


def measure(server: str, table: str, rows: int, options: list[str]) -> None:
    print(f"{rows:,} {table}")
    with scratch_database(server, TABLES[table], PROSE, ROWS[table].format(rows=rows), "VACUUM ANALYZE") as source:
        with scratch_database(server, TABLES[table]) as destination:
            bare = pipe(source, destination, table)
            print(f"  COPY | COPY: {bare:.1f} s", flush=True)
        if shutil.which("pgcopydb"):
            with scratch_database(server) as destination:
                print(f"  pgcopydb clone and compare data: {pgcopydb(source, destination):.1f} s", flush=True)
        with scratch_database(server, TABLES[table]) as destination:
            seconds, memory, answer = kvarn(source, destination, table, options)
    if answer["refused"] or answer["verified"] != rows:
        sys.exit(f"The migration failed: {answer}")
    print(f"  kvarn migrate: {seconds:.1f} s, {seconds / bare:.2f} times the pipe, {memory:.0f} MiB")
    print(f"  by phase: {answer.get('seconds')}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--delete-source", action="store_true")
    arguments = parser.parse_args()
    for size in arguments.rows:
        measure(arguments.url, arguments.table, size, ["--delete-source"] * arguments.delete_source)
