"""What every peer's script is given, and how its run is timed and checked."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2
from transformers import AutoTokenizer

MODEL, DOCUMENTS_PATH, BACKEND = sys.argv[1:]
DOCUMENTS = [json.loads(line) for line in Path(DOCUMENTS_PATH).read_bytes().splitlines()]
DATABASE = json.loads(os.environ["PEER_DATABASE"])
LOGIN = {
    "host": DATABASE.get("host"),
    "port": int(DATABASE.get("port", 5432)),
    "database": DATABASE.get("dbname"),
    "password": DATABASE.get("password"),
}
WARM_UP = [document["text"][:300] for document in DOCUMENTS[:16]]

TOKENIZER = AutoTokenizer.from_pretrained(MODEL)

if BACKEND == "int8":
    from quantised import quantise

    MODEL, BACKEND = quantise(MODEL, [document["text"] for document in DOCUMENTS]), "openvino"


def sql(statement: str) -> list[Any]:
    with closing(psycopg2.connect(**DATABASE)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


def measure(ingest: Callable[[], object], table: str, window: int) -> None:
    started = time.perf_counter()
    ingest()
    seconds = time.perf_counter() - started
    if not sql(f"SELECT 1 FROM pg_indexes WHERE tablename = '{table}' AND indexdef LIKE '%USING hnsw%'"):
        sys.exit(f"{table} has no HNSW index")
    lengths = [len(TOKENIZER.encode(text)) for (text,) in sql(f"SELECT text FROM {table} WHERE embedding IS NOT NULL")]
    counts = {"chunks": len(lengths), "tokens": sum(lengths), "cut_chunks": sum(n > window for n in lengths)}
    print(json.dumps({"seconds": seconds, "documents": len(DOCUMENTS), **counts}))
