"""Commands that say where the work stands."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from ops.cli.reaching import running_stack

if TYPE_CHECKING:
    from schemas.settings import Settings

app = typer.Typer()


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
