"""`kvarn ask`, and the sum of what the models have got wrong."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import open_store, running_stack
from ops.cli.usage import in_a_folder, reading_arguments
from schemas.kinds import Kind

if TYPE_CHECKING:
    from store.missteps import Record

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In your own words and language.")],
    kind: Annotated[
        list[Kind] | None,
        typer.Option("--kind", case_sensitive=False, metavar="|".join(Kind), help="Only such documents."),
    ] = None,
    xlsx: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=in_a_folder, metavar="FILE", help="Its tables, for Excel.")
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=in_a_folder, metavar="FILE", help="Its chart, as SVG.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Answer a question from the store and the calculations, with every citation and figure checked."""

    from ops.cli.answer_page import answer_page, save_chart, save_workbook
    from schemas.answers import Asked
    from serving import client

    with reading_arguments():
        asked = Asked(question=" ".join(question), kind=kind or [])
    answer = client.ask(running_stack().http_port, asked, say)
    report(answer, as_json, lambda: answer_page(answer))
    saved = [save(answer.tables, path) for save, path in ((save_workbook, xlsx), (save_chart, chart)) if path]
    raise typer.Exit(0 if all(saved) else 1)


@app.command()
def missteps(
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Such as today, 12h, 7d or 2024-06-15. [default: all that is kept]"),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Sum up what the checks have caught, and how the answers ended, for each model."""
    from datetime import UTC, datetime

    from answers.news.periods import read_period
    from store.missteps import records

    with reading_arguments("--"):
        start = read_period(since, None, None, datetime.now(UTC)).since if since else None
    with open_store() as connection:
        found = records(connection, start)
    report(found, as_json, lambda: "\n\n".join(map(_record, found)) or "No model has been asked in that time.")


def _record(record: "Record") -> str:
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in record.answers.items())
    lines = [f"{record.model} (calls: {record.calls:,})", outcomes and f"  answers: {outcomes}"]
    lines += [f"  {count:>7,}  {kind}" for kind, count in record.missteps.items()] or ["  no missteps"]
    return "\n".join(filter(None, lines))
