"""The command that containers and service managers run."""

from typing import Annotated, Literal

import typer

app = typer.Typer()

Service = Literal["prepare", "intake", "workers", "collector", "monitor", "http"]


@app.command()
def serve(
    service: Annotated[Service, typer.Argument(metavar="SERVICE")],
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where http listens, instead of http_host.")
    ] = None,
) -> None:
    """Run one service in the foreground: prepare, intake, workers, collector, monitor or http."""
    from ops.service import run_service
    from schemas.listening import address

    try:
        host = host and address(host)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--host") from None
    run_service(service, host)
