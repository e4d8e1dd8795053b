"""The dry run against the real one, and how soon a new document is searchable during a change of embedding model.

python -m benchmarks.reprocess ARCHIVE.zip DOCUMENTS

The model server is the tests' scripted one, so this says nothing of a real model's speed or refusals.
"""

import json
import random
import sys
import time
from pathlib import Path

from benchmarks.harness import Stack, events_in, scratch_stack
from benchmarks.models import Server, restarted
from benchmarks.stack import one_at_a_time, spread
from tests.scripted import MODEL

TRIES = 8


def foreseen_and_real(stack: Stack, name: str) -> None:
    foreseen, started = stack.json("reprocess", "--dry-run"), time.perf_counter()
    real = stack.json("reprocess") | {"seconds": round(time.perf_counter() - started, 1)}
    counts = (f"{count} {foreseen[count]} and {real[count]}" for count in ("llm_calls", "embedded_passages", "seconds"))
    print(f"{name}, foreseen and real: {', '.join(counts)}", flush=True)


def main(archive: str, documents: str) -> None:
    events, server = random.Random(0).sample(events_in(Path(archive)), int(documents) + TRIES), Server()
    server.serve(1)
    model = {"KVARN_LLM_URL": server.url, "KVARN_LLM_MODEL": MODEL}
    in_parts = json.dumps({"summariser": {"part_characters": 3000}})
    with scratch_stack() as stack:
        stack.run("ingest", stack.write("old.jsonl", events[TRIES:]), "--wait")
        for name, roles in (("a first model", "{}"), ("another recipe", in_parts), ("the way back", "{}")):
            with restarted(stack, **model, KVARN_ROLES=roles):
                foreseen_and_real(stack, name)
        with restarted(stack, KVARN_EMBEDDING_DIMENSIONS="256"):
            foreseen_and_real(stack, "another embedding")
        with restarted(stack, KVARN_EMBEDDING_DIMENSIONS="192"):
            stack.run("reprocess", "--no-wait")
            spread("ingest --wait, one speech, meanwhile", one_at_a_time(stack, events[:TRIES]))
            print(f"still to do after those: {stack.json('status')['waiting']:,}")


if __name__ == "__main__":
    main(*sys.argv[1:])
