"""The command that containers and service managers run."""

from typing import Annotated, Literal

import typer

app = typer.Typer()


@app.command()
def serve(
    service: Annotated[Literal["prepare", "intake", "workers", "collector", "http"], typer.Argument(metavar="SERVICE")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where http listens. It asks for no token, so mind who can reach it.")
    ] = "127.0.0.1",
) -> None:
    """Run one service in the foreground: prepare, intake, workers, collector or http."""
    from ops.service import run_service

    run_service(service, host)
