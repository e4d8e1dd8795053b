"""The command that brings stored results up to date."""

from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from ops.cli.reaching import running_stack
from ops.cli.usage import reading_arguments
from schemas.kinds import Kind
from schemas.reprocessing import ReprocessReport, Selection, Step, Terms

if TYPE_CHECKING:
    from schemas.search import Period

app = typer.Typer()

MOST_SAMPLES, MOST_MINUTES, MOST_TOKENS = 200, 10**6, 10**15


@app.command()
def reprocess(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]", help="Only these documents.")] = None,
    kind: Annotated[list[Kind] | None, typer.Option("--kind", case_sensitive=False, metavar="|".join(Kind))] = None,
    step: Annotated[list[Step] | None, typer.Option("--step", case_sensitive=False, metavar="|".join(Step))] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Published from 2023, 2023-02 or a day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last year, month or day, included.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also results that are up to date, as after damage.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Give the price, and change nothing.")] = False,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=MOST_SAMPLES, help="Show old and new, and change nothing.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", min=0, max=MOST_MINUTES, help="A time budget.")] = None,
    tokens: Annotated[int | None, typer.Option(metavar="N", min=0, max=MOST_TOKENS, help="A token budget.")] = None,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Even if most replies are refused.")] = False,
    wait: Annotated[bool, typer.Option("--wait/--no-wait", help="Return when the work is done.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Redo the results that are missing or out of date, behind live work."""
    period = _period(since, until)
    among = Selection(tuple(kind or ()), tuple(step or ()), period.since, period.until, None, tuple(ids or ()), force)
    settings = running_stack()
    if dry_run or sample:
        from ops.cli.reprocess_page import preview_page
        from ops.reprocess.preview import preview

        foreseen = preview(settings, among, sample or 0)
        return report(foreseen, as_json, lambda: preview_page(foreseen))
    from ops.reprocess import reprocess

    with progress_line() as progress:
        done = reprocess(settings, among, Terms(minutes, tokens, keep_going), say, progress, wait)
    report(done, as_json, lambda: _in_words(done, wait))
    raise typer.Exit(1 if done.failed or (done.stopped and not done.over_budget) else 0)


def _period(since: str | None, until: str | None) -> "Period":

    from schemas.search import Period

    with reading_arguments():
        return Period.model_validate({"since": since, "until": until})


def _in_words(done: ReprocessReport, waited: bool) -> str:
    found = f"Missing or out of date: {done.stale:,}."
    if not done.stale:
        return f"{found} {done.stopped or ''}".rstrip()
    if not waited:
        return f"{found} Queued: `kvarn wait` follows it."
    lines = [
        f"{found} Failed {done.failed:,}, passages embedded {done.embedded_passages:,}, "
        f"model calls {done.llm_calls:,} ({done.refused:,} refused, {done.tokens:,} tokens).",
        done.stopped,
        done.left and f"Left for a later run: {done.left:,}.",
    ]
    return "\n".join(map(str, filter(None, lines)))
