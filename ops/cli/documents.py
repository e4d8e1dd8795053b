"""Commands that put documents in and take them out."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from ops.cli.reaching import open_store, running_stack

if TYPE_CHECKING:
    from ops.ingest import IngestReport

app = typer.Typer()

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Such as speech:HA0921-70 or rejected:12.")]


@app.command()
def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", exists=True, help="Files, folders or zip archives.")
    ],
    wait: Annotated[bool, typer.Option("--wait", help="Return when the documents are searchable.")] = False,
    live: Annotated[
        bool | None, typer.Option("--live/--backfill", help="Go ahead of bulk loads, or behind. [default: by size]")
    ] = None,
    ray_job: Annotated[
        str | None, typer.Option(metavar="DASHBOARD_URL", help="Upload the files, and read them in a job on that Ray.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Send Riksdag speeches and motions, or .jsonl events, through Kafka."""
    from ops.ingest import Ingestion
    from schemas.ledger import Priority
    from streams.sources.files import read_paths

    priority = {True: Priority.LIVE, False: Priority.BACKFILL, None: None}[live]
    if ray_job is None:
        settings = running_stack()
        with progress_line() as progress:
            result = Ingestion(settings, say, progress).run(read_paths(paths), wait, priority)
    else:
        from ops.ray_job import ingest_as_job

        result = ingest_as_job(ray_job, paths, wait, priority, say)
    end_with_counts(result, as_json, "The input holds no documents.")


@app.command()
def erase(ids: Ids, as_json: JsonFlag = False) -> None:
    """Purge documents or rejected input, with everything derived from them."""
    from store import erasure

    with open_store() as connection:
        erased = erasure.erase(connection, ids)
    outcomes = [{"id": id, "reason": "erased" if id in erased else "not found"} for id in dict.fromkeys(ids)]
    report(outcomes, as_json, lambda: "\n".join(f"{outcome['id']}: {outcome['reason']}" for outcome in outcomes))
    raise typer.Exit(0 if erased.issuperset(ids) else 1)


def end_with_counts(result: "IngestReport", as_json: bool, if_none: str) -> None:
    if result.error:
        say(f"kvarn: {result.error}")
    known = {name: value for name, value in asdict(result).items() if value is not None}
    report(known, as_json, lambda: _ingested(result, if_none))
    raise typer.Exit(0 if result.succeeded else 1)


def _ingested(result: "IngestReport", if_none: str) -> str:
    line = f"Accepted {result.accepted:,}, rejected {result.rejected:,}"
    if result.failed is not None:
        line += f", failed {result.failed:,}. Embedded {result.embedded_passages:,} passages"
        line += f" and called the language model {result.llm_calls:,} times" if result.llm_calls else ""
    if result.rejected or result.failed:
        return f"{line}. `kvarn failed` lists the causes."
    if not result.accepted and not result.error:
        return f"{line}. {if_none}"
    if result.accepted and result.failed is None:
        return f"{line}. `kvarn wait` returns when they are searchable."
    return f"{line}."
