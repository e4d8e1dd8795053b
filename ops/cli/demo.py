"""The first command that a new user runs."""

import shlex
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, print_json, say

if TYPE_CHECKING:
    from ops.demo import Tour

app = typer.Typer()

NEXT_STEPS = """The demo's stack is still running, with its console at {console}
Open that in a browser, or try:

  export KVARN_HOME={home}
  kvarn search "väntetider i vården"
  kvarn show speech:sample-jarnvag-1
  kvarn chat
  kvarn tender --pack sample --xlsx matrix.xlsx
  kvarn status
  kvarn down

In a checkout, put ./run before each kvarn."""


@app.command()
def demo(
    keep: Annotated[bool, typer.Option("--keep", help="Leave the stack running, to try commands on.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Take invented samples through Kafka, Ray and Postgres, in a home of their own."""
    from ops.demo import demo_stack, take_tour
    from ops.stack.lifecycle import services
    from schemas.settings import load_settings

    for number in (signal.SIGTERM, signal.SIGHUP):  # the stack is stopped however the demo ends
        signal.signal(number, signal.default_int_handler)
    with demo_stack(load_settings(), keep) as settings:
        say("Sending the samples through Kafka to the workers on Ray.")
        tour = take_tour(settings, say)
        if as_json:
            print_json(vars(tour) | {"home": settings.home if keep else None})
        else:
            _print_tour(tour)
    if keep:
        console = services(settings)["http"]["address"]
        say(NEXT_STEPS.format(console=console, home=shlex.quote(str(settings.home))))
    else:
        say("The demo's stack is stopped and removed. Load your own documents with `kvarn ingest PATH --wait`.")


def _print_tour(tour: "Tour") -> None:
    from ops.cli.matrix_page import matrix_page
    from ops.cli.pages import print_hits, table
    from ops.demo import QUESTION, SEARCHES

    documents, passages = tour.ingested.accepted, tour.ingested.embedded_passages
    typer.echo(
        f"\n{documents} documents are now {passages} passages in Postgres. All people and events are invented.\n"
    )
    _heading("Summaries, in each document's own words")
    for document in tour.summaries:
        typer.secho(f"{document.title} · {document.id}", bold=True)
        typer.echo(f"{document.summary}\nTags: {', '.join(document.tags)}\n")
    for title, hits in tour.searches.items():
        search = SEARCHES[title]
        filters = [word for speaker in search.speaker for word in ("--speaker", speaker)]
        _heading(f"{title}: kvarn search {shlex.join([search.q, '--mode', search.mode, *filters])}")
        print_hits(hits)
    _heading(f'Each person once, whatever their title: kvarn sql "{QUESTION}"')
    typer.echo(table(list(tour.speakers[0]), [list(row.values()) for row in tour.speakers]) + "\n")
    _heading(f"What binds a bidder: kvarn tender FOLDER --pack {tour.matrix.pack}")
    typer.echo(matrix_page(tour.matrix, []) + "\n")


def _heading(text: str) -> None:
    typer.secho(f"== {text}\n", fg="cyan", bold=True)
