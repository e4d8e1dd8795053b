"""Commands that look at the store."""

import re
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_json, report, say
from ops.cli.reaching import open_store, running_stack
from ops.cli.usage import reading_arguments
from schemas.kinds import Kind
from schemas.modes import Mode

app = typer.Typer()

EMPTY = "The store is empty. Add documents with `kvarn ingest PATH --wait`; `kvarn status` shows any on their way."


# An exclusion such as -hög looks like short options, so this command has none and takes them as words.
@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def search(
    context: typer.Context,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help='Words, "a phrase", -excluded, this OR that.')],
    mode: Annotated[Mode, typer.Option(case_sensitive=False, help="By words, by meaning, or both.")] = Mode.HYBRID,
    limit: Annotated[int, typer.Option(metavar="N", help="The most documents to list.")] = 10,
    offset: Annotated[int, typer.Option(metavar="N", help="Documents to pass over, for a later page.")] = 0,
    kind: Annotated[list[Kind] | None, typer.Option("--kind", case_sensitive=False, metavar="|".join(Kind))] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2023, 2023-02 or 2023-02-28.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last year, month or day, included.")] = None,
    party: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Such as S. May be repeated.")] = None,
    speaker: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Or a signer. May be repeated.")] = None,
    person: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Add it to their interests.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find documents, and show the passage that matched."""

    from ops.cli.pages import print_hits
    from schemas.search import OwnSearch
    from serving import client

    if "-h" in query:
        print(context.get_help())
        return
    filters = {"kind": kind or [], "since": since, "until": until, "party": party or [], "speaker": speaker or []}
    page = {"limit": limit, "offset": offset}
    with reading_arguments():
        request = OwnSearch.model_validate({"q": _typed_query(query), "mode": mode, "person": person} | page | filters)
    settings = running_stack()
    hits = client.search(settings.http_port, request)
    if not hits and offset:
        say(f"There are no hits past the first {offset:,}.")
    elif not hits:
        say(EMPTY if _is_empty(settings.database_url) else "Nothing matches. Try fewer words or filters.")
    if as_json:
        print_json(hits)
    else:
        print_hits(hits, offset + 1)


@app.command()
def show(
    id: Annotated[str, typer.Argument(metavar="ID", help="Such as speech:HA0921-70.")], as_json: JsonFlag = False
) -> None:
    """Show a document with its summary, arguments, tags and link."""
    from ops.cli.pages import document_page
    from store.lookup import look_up

    with open_store() as connection:
        document = look_up(connection, id)
    if document.notice:
        say(document.notice)
    report(document, as_json, lambda: document_page(document))


@app.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="One SELECT.")],
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="ROWS", help="The most rows to return.")] = 10_000,
    timeout: Annotated[int, typer.Option(min=1, max=86_400, metavar="SECONDS", help="The longest it may run.")] = 30,
    as_json: JsonFlag = False,
) -> None:
    """Query the views in schema api, such as api.documents and api.stories, read-only."""
    from ops.cli.pages import table
    from store.reader import reader_url
    from store.user_sql import MAX_BYTES, run_sql

    settings = running_stack()
    result = run_sql(reader_url(settings), query, limit, timeout)
    objects = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
    report(objects, as_json, lambda: table(result.columns, result.rows))
    if result.left_out and len(result.rows) == limit:
        say(f"Rows were left out: these are the first {limit:,}. Narrow the query, or raise --limit.")
    elif result.left_out:
        say(f"Rows were left out: only {len(result.rows):,} fit in {MAX_BYTES // 2**20} MiB. Select less.")
    elif not result.rows and _is_empty(settings.database_url):
        say(EMPTY)


def _typed_query(arguments: list[str]) -> str:
    """Among other words, -"hög skatt" arrives as one argument from which the shell has taken the quotes."""
    if options := [argument for argument in arguments if re.fullmatch(r"--\w\S*|-[a-z]", argument)]:
        raise typer.BadParameter(f"there is no option {options[0]}")
    if len(arguments) == 1:
        return arguments[0]
    return " ".join(re.sub(r"^-(\w+(?: \w+)+)$", r'-"\1"', argument) for argument in arguments)


def _is_empty(database_url: str | None) -> bool:
    from store.database import connect
    from store.lookup import is_empty

    with connect(database_url) as connection:
        return is_empty(connection)
