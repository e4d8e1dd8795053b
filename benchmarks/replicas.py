"""One pass, five identical passes and five directed replicas of a real small model, beside LangExtract with five.

    python -m benchmarks.replicas FOLDER PACK [MODEL]

FOLDER is as for `benchmarks.tender_quality`. Only the completely labelled pages are read, and no built-in reader helps.
Each way gets a new llama.cpp server with one thread, whose own counters give the tokens and the processor time.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import httpx
import psutil

from benchmarks.peers import HERE, peers_python
from benchmarks.tender_quality import Labels, Row
from jobs.llm.checked import Journal
from jobs.llm.client import ModelClient
from jobs.llm.prompt_files import Prompts
from jobs.llm.transport import new_session
from jobs.reading import read_paper
from jobs.tenders.step import ExtractRequirements
from jobs.tenders.tree import merge
from jobs.tenders.windows import split_into_windows
from schemas.extraction import Extraction
from schemas.models import Casting, Model, Role
from schemas.papers import Clause
from schemas.settings import Settings
from schemas.tenders import FileType
from tests.real_servers.servers import KEY, SMALL_MODEL, llama_cpp

DIRECTED = [(name, 0) for name in ("paranoid", "coverage", "boilerplate", "tables", "backwards")]
PASSES = {
    "one pass": [("coverage", 0)],
    "five identical": [("coverage", n) for n in range(5)],
    "five directed": DIRECTED,
}

Found = list[tuple[int | None, str]]


async def nothing(_: object) -> None:
    return None


async def with_kvarn(passes: list[tuple[str, int]], clauses: Sequence[Clause], name: str, url: str) -> Found:
    """A pass is a directive and a seed for sampling."""
    model, readers = Model(name=name, urls=[url], api_key=KEY, timeout=3600), []
    async with new_session() as session:
        client = ModelClient(session, model)
        client.fleet.replace({url: 1})
        for directive, seed in passes:
            casting = Casting("reader", Role(seed=seed), model, "")
            step = ExtractRequirements(casting, casting, Extraction(), Prompts(None))
            replicas = step.replicas(step.interview(casting, client, Journal(nothing, nothing)))
            readers += [replica for replica in replicas if replica.name == directive]
        windows = split_into_windows(clauses, FileType.TENDER_DOCUMENT, Role().part_characters)
        verdicts = merge([(reader.name, await reader.read(window)) for window in windows for reader in readers])
    return [(clauses[at].page, clauses[at].text) for at, verdict in verdicts.items() if verdict.found_by]


async def with_langextract(clauses: Sequence[Clause], name: str, url: str) -> Found:
    pages = sorted({clause.page or 0 for clause in clauses})
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as texts:
        json.dump(["\n".join(clause.text for clause in clauses if clause.page == page) for page in pages], texts)
        texts.flush()
        python = peers_python(Settings().cache, HERE / "langextract.txt")
        command = [python, HERE / "with_langextract.py", texts.name, url, name, KEY, str(Role().max_tokens)]
        found = json.loads(subprocess.check_output(command).splitlines()[-1])
    return [(page, text) for page, own in zip(pages, found, strict=True) for text in own]


def cost(url: str) -> str:
    text = httpx.get(f"{url.removesuffix('/v1')}/metrics", headers={"Authorization": f"Bearer {KEY}"}).text
    counted = dict(line.split() for line in text.splitlines() if line.startswith("llamacpp:"))
    read, written = (float(counted[f"llamacpp:{name}_total"]) for name in ("prompt_tokens", "tokens_predicted"))
    (server,) = (child for child in psutil.Process().children() if child.name() == "llama-server")
    return f"{read:,.0f} prompt tokens computed, {written:,.0f} written, {sum(server.cpu_times()[:2]):,.0f} s"


def main(folder: str, pack: str, model: str = SMALL_MODEL) -> None:
    labels = Labels(Path(folder), pack)
    ((file, pages),) = json.loads(Path(folder, "gold", f"{pack}.scope.json").read_text("utf-8"))["complete"].items()
    clauses = [c for c in read_paper(labels.paths[file], file, Settings().cache).clauses if c.page in pages]

    def report(way: str, found: Found, spent: str = "") -> None:
        score = labels.score([Row(file, page, text) for page, text in found])
        precision = f"{score.right}/{score.right + score.wrong}"
        print(f"{way:16}recall {score.recalled}/{score.labelled}, precision {precision}. {spent}", flush=True)

    report("every clause", [(clause.page, clause.text) for clause in clauses])
    ways = {way: partial(with_kvarn, passes) for way, passes in PASSES.items()} | {"LangExtract": with_langextract}
    for way, read in ways.items():
        with llama_cpp(model, 1, 4096) as url:
            report(way, asyncio.run(read(clauses, model, url)), cost(url))


if __name__ == "__main__":
    main(*sys.argv[1:])
