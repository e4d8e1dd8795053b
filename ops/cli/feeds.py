"""Commands that follow news feeds."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from ops.cli.reaching import open_store, running_stack

if TYPE_CHECKING:
    from ops.feeds import AddReport, PollReport, Round
    from ops.subscriptions import Health

app = typer.Typer()
commands = typer.Typer(help="Follow news feeds.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(commands, name="feeds")

Urls = Annotated[list[str], typer.Argument(metavar="URL...")]
Wait = Annotated[bool, typer.Option("--wait", help="Return when the articles are searchable.")]
FullText = Annotated[
    bool | None, typer.Option("--full-text/--no-full-text", help="Fetch the article where the feed has a teaser.")
]

NO_FEEDS = "No feed is followed. Add one with `kvarn feeds add URL`."


@commands.command()
def add(urls: Urls, full_text: FullText = None, wait: Wait = False, as_json: JsonFlag = False) -> None:
    """Subscribe to feeds, or to the feeds of sites, and send their entries."""
    with _round() as polls:
        result = polls.add(urls, full_text, wait)
    report(_known(result), as_json, lambda: _added(result))
    raise typer.Exit(1 if result.refused or result.failed_documents else 0)


@commands.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False)],
    full_text: FullText = None,
    as_json: JsonFlag = False,
) -> None:
    """Subscribe to the feeds of an OPML file, without fetching them."""
    from ops.subscriptions import import_opml

    with open_store() as connection:
        result = import_opml(connection, file, full_text)
    for problem in result.errors:
        say(str(problem))
    counts = f"Added {result.added:,}, already there {result.known:,}, refused {result.refused:,}."
    hint = " Polling starts in a minute, or now with `kvarn feeds poll`." if result.added else ""
    report(result, as_json, lambda: counts + hint)
    raise typer.Exit(1 if result.refused else 0)


@commands.command()
def export(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", dir_okay=False)] = None, as_json: JsonFlag = False
) -> None:
    """Write the subscriptions as OPML, to a file or to standard output."""
    from ops.subscriptions import export_opml

    with open_store() as connection:
        opml, count = export_opml(connection, file, say)
    if file:
        report({"exported": count, "file": file}, as_json, lambda: f"Wrote {count:,} feeds to {file}.")
    elif as_json:
        report({"exported": count, "opml": opml.decode()}, as_json, str)
    else:
        sys.stdout.buffer.write(opml)


@commands.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """Show each feed's health."""
    from ops.subscriptions import health

    with open_store() as connection:
        feeds = health(connection)
    report(feeds, as_json, lambda: _listed(feeds) if feeds else NO_FEEDS)


@commands.command()
def remove(urls: Urls, as_json: JsonFlag = False) -> None:
    """Unsubscribe. The articles stay."""
    from ops.subscriptions import unsubscribe

    with open_store() as connection:
        removed = unsubscribe(connection, urls)
    report(
        {"removed": len(removed)}, as_json, lambda: "\n".join(f"Removed {url}. Its articles stay." for url in removed)
    )


@commands.command()
def poll(
    urls: Annotated[list[str] | None, typer.Argument(metavar="[URL...]")] = None,
    wait: Wait = False,
    as_json: JsonFlag = False,
) -> None:
    """Poll the named feeds now, or all of them."""
    with _round() as polls:
        result = polls.poll(urls or [], wait)
    report(_known(result), as_json, lambda: _polled(result))
    raise typer.Exit(1 if result.failed or result.failed_documents else 0)


@contextmanager
def _round() -> Iterator["Round"]:
    from ops.feeds import Round
    from streams.kafka import check_kafka

    settings = running_stack()
    check_kafka(settings)
    with progress_line() as progress:
        yield Round(settings, say, progress)


def _known(result: "PollReport") -> dict[str, object]:
    return {name: value for name, value in asdict(result).items() if value is not None}


def _added(result: "AddReport") -> str:
    lines = [
        f"{'Added' if feed.new else 'Already there:'} {feed.url}" + (f" ({feed.title})" if feed.title else "")
        for feed in result.feeds
    ]
    return "\n".join([*lines, _sent(result)]) if lines else "No feed was added."


def _polled(result: "PollReport") -> str:
    if not (result.polled or result.deferred):
        return NO_FEEDS
    deferred = f" Left {result.deferred:,} for later." if result.deferred else ""
    counts = f"Polled {result.polled:,}: {result.unchanged:,} unchanged, {result.failed:,} failed."
    return f"{counts}{deferred} {_sent(result)}"


def _sent(result: "PollReport") -> str:
    line = f"Events sent: {result.events:,}."
    if result.failed_documents:
        return f"{line} Failed: {result.failed_documents:,}. `kvarn failed` lists the causes."
    unawaited = result.events and result.failed_documents is None
    return f"{line} `kvarn wait` returns when they are searchable." if unawaited else line


def _listed(feeds: list["Health"]) -> str:
    from ops.cli.pages import table

    rows: list[list[object]] = [
        [f.state, f.entries, _local(f.last_success), _local(f.next_poll), f.failures, f.error, f.url] for f in feeds
    ]
    causes = [f"{feed.url}: {feed.error}: {feed.message}" for feed in feeds if feed.error]
    columns = ["state", "entries", "last success", "next poll", "failures", "error", "url"]
    return "\n\n".join(filter(None, [table(columns, rows), "\n".join(causes)]))


def _local(moment: datetime | None) -> str | None:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else None
