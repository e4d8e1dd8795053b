"""Commands that put documents in, follow them, and take them out."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from schemas.errors import BadInputError, SetupError

if TYPE_CHECKING:
    from ops.ingest import IngestReport
    from schemas.ledger import Failure
    from schemas.settings import Settings

app = typer.Typer()
failed_app = typer.Typer(rich_markup_mode=None)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Such as speech:HA0921-70 or rejected:12.")]


def running_stack() -> "Settings":
    from ops.stack.lifecycle import ensure_running
    from schemas.settings import load_settings

    settings = load_settings()
    if "RAY_JOB_CONFIG_JSON_ENV_VAR" not in os.environ:  # which Ray sets for a job's entrypoint
        return ensure_running(settings)
    if not (settings.database_url and settings.kafka_bootstrap):
        raise SetupError(
            "A Ray job starts no local stack. Set KVARN_DATABASE_URL and KVARN_KAFKA_BOOTSTRAP, or KVARN_CONFIG, "
            "where the cluster's head is started."
        )
    return settings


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
def status(as_json: JsonFlag = False) -> None:
    """Count the events by state, and list the services."""
    _report_status(running_stack(), as_json)


@app.command()
def wait(
    timeout: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Give up after this long.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Wait until no event or work is outstanding."""
    from ops.waiting import wait_until_idle

    settings = running_stack()
    with progress_line() as progress:
        wait_until_idle(settings, timeout, say, progress)
    _report_status(settings, as_json)


@failed_app.callback(invoke_without_command=True)
def failed(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List what has failed or been rejected, and why."""
    from store.database import connect
    from store.failures import failures

    context.obj = as_json
    if context.invoked_subcommand is None:
        with connect(running_stack().database_url) as connection:
            found = failures(connection)
        report(found, as_json, lambda: _listed(found) or "Nothing has failed.")


@failed_app.command()
def retry(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Try the named failures again, or all of them."""
    from store import failures
    from store.database import connect

    with connect(running_stack().database_url) as connection:
        queued = failures.retry(connection, ids or ())
        left = set(ids or (f.id for f in failures.failures(connection) if f.origin)) - {f.id for f in queued}
    if left:
        say(f"Not queued: {len(left):,}. Mend unreadable input and send it again; `kvarn failed discard` drops it.")
    report(queued, as_json or context.obj, lambda: f"Queued again: {len(queued):,}.")
    raise typer.Exit(1 if ids and left else 0)


@failed_app.command()
def discard(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Drop all rejected input, once it is mended or given up. Documents are not touched."""
    from store.database import connect
    from store.failures import discard_rejections

    with connect(running_stack().database_url) as connection:
        dropped = discard_rejections(connection)
    report(dropped, as_json or context.obj, lambda: f"Discarded: {len(dropped):,}.")


@failed_app.command()
def original(id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Write the bytes that arrived to standard output."""
    from store.database import connect
    from store.rejections import kept_bytes

    with connect(running_stack().database_url) as connection:
        raw = kept_bytes(connection, id)
    if raw is None:
        raise BadInputError(
            f"No bytes are kept for {id}. `kvarn failed` lists the ids; a very large file stays where it is."
        )
    sys.stdout.buffer.write(raw)


app.add_typer(failed_app, name="failed")


@app.command()
def erase(ids: Ids, as_json: JsonFlag = False) -> None:
    """Purge documents or rejected input, with everything derived from them."""
    from store import erasure
    from store.database import connect

    with connect(running_stack().database_url) as connection:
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
    return (
        f"{line}. `kvarn wait` returns when they are searchable."
        if result.failed is None and result.accepted
        else f"{line}."
    )


def _listed(failures: list["Failure"]) -> str:
    return "\n".join(f"{f.id}  {f.origin}: {f.reason}" if f.origin else f"{f.id}  {f.reason}" for f in failures)


def _report_status(settings: "Settings", as_json: bool) -> None:
    from ops.stack.lifecycle import services
    from streams.status import alert_status, current_status, index_status

    counts, problems = current_status(settings)
    index, alerts = index_status(settings), alert_status(settings)
    state = asdict(counts) | {"problems": problems, "index": index, "alerts": alerts, "services": services(settings)}
    report(state, as_json, lambda: _status_in_words(state))


def _status_in_words(state: dict[str, Any]) -> str:
    lines = [", ".join(f"{state[name]:,} {name}" for name in ("accepted", "done", "waiting", "running", "failed")), ""]
    for name, service in state["services"].items():
        address = (service["address"] or "").rpartition("@")[2]  # the password is for --json alone
        lines.append(f"{name:10}{service['state']:10}{service['pid'] or '':<9}{address}".rstrip())
    lines += [f"\nProblem: {problem}" for problem in state["problems"]]
    lines += [f"\n{line}" for line in (state["index"], *state["alerts"].lines()) if line]
    if not state["accepted"]:
        lines.append("\nThe store is empty. Add documents with `kvarn ingest PATH --wait`.")
    return "\n".join(lines)
