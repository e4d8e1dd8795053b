"""The command that containers and service managers run."""

from typing import Annotated, Literal

import typer

app = typer.Typer()

Service = Literal["prepare", "intake", "workers", "collector", "monitor", "http"]


@app.command()
def serve(
    service: Annotated[Service, typer.Argument(metavar="SERVICE")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where http listens. It asks for no token, so mind who can reach it.")
    ] = "127.0.0.1",
) -> None:
    """Run one service in the foreground: prepare, intake, workers, collector, monitor or http."""
    from ops.service import run_service

    run_service(service, host)
