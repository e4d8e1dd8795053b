"""Commands that let others in."""

from dataclasses import asdict
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import open_store, running_stack
from schemas.kinds import Kind
from schemas.tokens import Scope

app = typer.Typer()
token = typer.Typer(help="Create, list and revoke tokens for HTTP, MCP and the console.", no_args_is_help=True)
app.add_typer(token, name="token")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Who or what uses the token.")]


@token.command()
def create(
    name: Name,
    scope: Annotated[
        list[Scope] | None, typer.Option(case_sensitive=False, help="Give it twice for both. Unset, read.")
    ] = None,
    kind: Annotated[
        list[Kind] | None, typer.Option(case_sensitive=False, help="Only these kinds, and no SQL. Unset, all.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a token, and show it this once."""
    from store.tokens import create_token

    with open_store() as connection:
        created, secret = create_token(connection, name, scope or [Scope.READ], kind or [])
    report(asdict(created) | {"token": secret}, as_json, lambda: secret)
    say(
        f"{name} may {' and '.join(created.scopes)} {', '.join(created.kinds) or 'all'} documents. Keep the token:"
        " it is not shown again. Send it as `Authorization: Bearer TOKEN`, or sign in to the console with it."
    )


@token.command("list")
def show(as_json: JsonFlag = False) -> None:
    """List the tokens' names and what each may do."""
    from ops.cli.pages import table
    from store.tokens import tokens_by_digest

    with open_store() as connection:
        found = list(tokens_by_digest(connection).values())
    rows: list[list[object]] = [
        [t.name, ", ".join(t.scopes), ", ".join(t.kinds) or "all", str(t.created_at.date())] for t in found
    ]
    none = "There are no tokens. `kvarn token create NAME` makes one."
    report(found, as_json, lambda: table(["name", "scopes", "kinds", "created"], rows) if rows else none)


@token.command()
def revoke(name: Name, as_json: JsonFlag = False) -> None:
    """End a token. It stops working within seconds, in the console too."""
    from store.tokens import revoke_token

    with open_store() as connection:
        revoke_token(connection, name)
    report({"revoked": name}, as_json, lambda: f"Revoked {name}.")


@app.command()
def sql_url(as_json: JsonFlag = False) -> None:
    """Print the read-only database role's URL, password included, for an agent that connects directly."""
    from store.reader import as_url, reader_url

    url = as_url(reader_url(running_stack()))
    report({"url": url}, as_json, lambda: url)
    say("This role reads every view in schema api, tenders included.")
