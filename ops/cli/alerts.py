"""Commands about alerts."""

from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import running_stack

if TYPE_CHECKING:
    from schemas.alerts import StoredAlert

app = typer.Typer()
alerts = typer.Typer()
app.add_typer(alerts, name="alerts")


@alerts.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    resolved_too: Annotated[bool, typer.Option("--all", help="Also those that are resolved.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the open alerts: what is wrong, since when, and what to do."""
    if context.invoked_subcommand:
        if resolved_too or as_json:
            raise typer.BadParameter("--all is for the list alone, and --json goes last.")
        return
    from ops.alerts.desk import current_alerts

    found, waiting = current_alerts(running_stack(), resolved_too)
    report(found, as_json, lambda: "\n\n".join(map(_entry, found)) or "No alert is open.")
    for queue in waiting:
        say(str(queue))


@alerts.command()
def resolve(
    wanted: Annotated[list[str], typer.Argument(metavar="NUMBER...", help="Alerts' numbers, or a check's name.")],
    as_json: JsonFlag = False,
) -> None:
    """Close alerts whose cause Kvarn cannot see go. One whose cause is seen again opens anew."""
    from ops.alerts.desk import resolve_by_hand

    closed = resolve_by_hand(running_stack(), wanted)
    lines = [f"Resolved {alert.id}, {alert.check_name}: {alert.subject}" for alert in closed]
    report({"resolved": [alert.id for alert in closed]}, as_json, lambda: "\n".join(lines))


@alerts.command("test")
def trial(as_json: JsonFlag = False) -> None:
    """Send a trial message to each of alert_urls, and say what happened. Starts nothing."""
    from ops.alerts.direct import try_receivers
    from schemas.settings import load_settings, settings_file

    attempts = try_receivers(load_settings())
    none = f"There is no receiver. Set alert_urls in {settings_file()}."
    report(attempts, as_json, lambda: "\n".join(map(str, attempts)) or none)
    raise typer.Exit(0 if attempts and all(attempt.ok for attempt in attempts) else 1)


def _entry(alert: "StoredAlert") -> str:
    from ops.alerts.letters import in_full

    return f"{alert.id:<6}" + in_full(alert).replace("\n", "\n      ")
