"""Commands about the nightly run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from ops.cli.reaching import running_stack

if TYPE_CHECKING:
    from datetime import tzinfo

    from schemas.nightly import NightReport, Overview
    from schemas.reprocessing import ReprocessReport

app = typer.Typer()


@app.command()
def nightly(
    action: Annotated[Literal["run"] | None, typer.Argument(metavar="[run]", show_default=False)] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**5, metavar="N", help="The most reports to show.")] = 3,
    as_json: JsonFlag = False,
) -> None:
    """Show when the nightly run is next due, and its last reports. `kvarn nightly run` runs one now."""
    from ops.nightly.calendar import overview, zone_of
    from store.database import connect

    settings = running_stack()
    zone = zone_of(settings.nightly)
    if action:
        from ops.nightly.run import run_now

        with progress_line() as progress:
            night = run_now(settings, say, progress)
        report(night, as_json, lambda: _page(night, zone))
        raise typer.Exit(0 if night.success else 1)
    with connect(settings.database_url) as connection:
        seen = overview(connection, settings.nightly, limit)
    report(seen, as_json, lambda: "\n\n".join([_outlook(seen), *(_page(night, zone) for night in seen.reports)]))


def _outlook(seen: "Overview") -> str:
    from datetime import UTC, datetime

    if seen.running:
        return "A run is going on."
    if not seen.next_run:
        return "The schedule is off (nightly.enabled). `kvarn nightly run` runs one now."
    when = f"{seen.next_run:%Y-%m-%d %H:%M %Z}"
    if seen.next_run <= datetime.now(UTC):
        return f"The run of {when} is owed, and starts within a few minutes."
    return f"Next run: {when}, if the stack is up. `kvarn nightly run` runs one now."


def _page(night: "NightReport", zone: "tzinfo") -> str:
    name = f"Night of {night.night}" if night.night else "Run by hand"
    outcome = "not finished" if not night.ended_at else "all well" if night.success else "needs attention"
    said = dict(_results(night)) | {stage: f"FAILED: {fault}" for stage, fault in night.faults.items()}
    heading = f"{name}: {outcome} (started {night.started_at.astimezone(zone):%Y-%m-%d %H:%M}, {night.minutes:.1f} min)"
    return "\n".join([heading, *(f"  {stage:<10} {said[stage]}" for stage in night.stages_through())])


def _results(night: "NightReport") -> Iterator[tuple[str, str]]:
    if retry := night.retry:
        failed = f", {retry.failed:,} failed: see `kvarn failed`" * bool(retry.failed)
        yield "retry", f"{retry.tried:,} tried, {retry.recovered:,} recovered{failed}"
    if night.reprocess:
        yield "reprocess", _reprocessed(night.reprocess)
    if check := night.check:
        verdict = f"FAILED: {', '.join(check.failed)}" if check.failed else "passed"
        yield "check", f"{verdict} ({check.page})" if check.page else verdict
    removed = ", ".join(f"{count:,} from {table}" for table, count in (night.retention or {}).items() if count)
    yield "retention", f"removed {removed or 'nothing'}"


def _reprocessed(done: "ReprocessReport") -> str:
    counts = f"{done.stale:,} out of date, {done.failed:,} failed, {done.llm_calls:,} calls, {done.tokens:,} tokens"
    return f"{counts}, {done.left:,} left. {done.stopped}" if done.stopped else counts
