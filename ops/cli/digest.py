"""`kvarn digest`: the stories of the last days."""

from datetime import UTC, date, datetime
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import open_store
from ops.cli.usage import reading_arguments

if TYPE_CHECKING:
    from schemas.stories import Source, Story

app = typer.Typer()

NO_ARTICLES = "There are no articles up to then. Follow a site with `kvarn feeds add URL`, or use `kvarn ingest PATH`."


@app.command()
def digest(
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="Such as today, yesterday, 12h, 7d or 2024-06-15.")
    ] = "yesterday",
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="The last day, included. [default: today]")] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Europe/Stockholm. [default: TZ, or the system's]")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the N most widely reported.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List stories by day, each with its summary and sources, the most widely reported first."""
    from answers.news.digest import digest
    from answers.news.periods import read_period

    with reading_arguments("--"):
        period = read_period(since, until, timezone, datetime.now(UTC))
    with open_store() as connection:
        found = digest(connection, period, limit)
    if found.stories or as_json:
        report(found.stories, as_json, lambda: _page(found.stories))
    if not found.stories:
        say(_nothing_since(found.last_day) if found.last_day else NO_ARTICLES)
    elif found.left_out:
        say(f"Stories left out: {found.left_out:,}. Raise --limit to see them.")


def _nothing_since(day: date) -> str:
    return f"No stories in that period. See the latest with `--since {day}`, or fetch more with `kvarn feeds poll`."


def _page(stories: list["Story"]) -> str:
    blocks = []
    for day, of_the_day in groupby(stories, attrgetter("day")):
        heading = f"{day:%A} {day}"
        blocks += [f"{heading}\n{'=' * len(heading)}", *map(_story, of_the_day)]
    return "\n\n".join(blocks)


def _story(story: "Story") -> str:
    """A headline that is its own summary is shown once."""
    lines = [*dict.fromkeys([story.title, story.summary]), *(_source(source, story) for source in story.sources)]
    return "\n  ".join(" ".join(line.split()) for line in lines if line)


def _source(source: "Source", story: "Story") -> str:
    when = f"{source.dated_at:%H:%M}" if source.dated_at.date() == story.day else f"{source.dated_at:%Y-%m-%d %H:%M}"
    facts = (when, source.outlet, source.title != story.title and source.title, source.url or source.document_id)
    return "- " + " · ".join(fact for fact in facts if fact)
