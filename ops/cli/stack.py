"""Commands that look after the local stack."""

import signal
import sys
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, harmless, report, say

app = typer.Typer()


class Logged(StrEnum):
    postgres = "postgres"
    kafka = "kafka"
    ray = "ray"
    intake = "intake"
    workers = "workers"
    collector = "collector"
    monitor = "monitor"
    http = "http"
    supervisor = "supervisor"


@app.command()
def up(
    foreground: Annotated[bool, typer.Option("--foreground", help="Show the logs, and stop on Ctrl-C.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Start Postgres, Kafka, Ray and Kvarn's services, and return when work can be done."""
    from ops.stack import lifecycle
    from schemas.settings import load_settings

    for number in (signal.SIGTERM, signal.SIGHUP) if foreground else (signal.SIGTERM,):
        signal.signal(number, signal.default_int_handler)
    resolved = lifecycle.up(load_settings())
    services = lifecycle.services(resolved)
    report({"services": services}, as_json, lambda: f"Kvarn is up, with its console at {services['http']['address']}.")
    if foreground:
        sys.stdout.flush()
        lifecycle.attend(resolved)


@app.command()
def down(as_json: JsonFlag = False) -> None:
    """Stop the local stack. Its data is kept."""
    from ops.stack import lifecycle
    from schemas.settings import load_settings

    stopped = lifecycle.down(load_settings())
    report({"stopped": stopped}, as_json, lambda: "Kvarn has stopped." if stopped else "Kvarn was not running.")


@app.command()
def init(as_json: JsonFlag = False) -> None:
    """Write a kvarn.toml that explains every setting."""
    from ops.stack.settings_template import write_template
    from schemas.settings import settings_file

    file = settings_file()
    write_template(file)
    report({"path": file}, as_json, lambda: f"Wrote {file}.")


@app.command()
def unit(as_json: JsonFlag = False) -> None:
    """Print a systemd unit that starts this stack after a reboot."""
    from ops.stack.unit import left_out, unit_for
    from schemas.settings import load_settings

    text = unit_for(load_settings())
    if names := left_out():
        say(f"The unit leaves out {', '.join(names)}. Move them into kvarn.toml.")
    report({"unit": text}, as_json, text.rstrip)


@app.command()
def doctor(as_json: JsonFlag = False) -> None:
    """Say what is wrong and how to cure it. Starts nothing."""
    from ops.doctor import examine

    findings = list(examine())
    healthy = all(finding.ok for finding in findings)
    report({"ok": healthy, "checks": findings}, as_json, lambda: "\n".join(map(str, findings)))
    raise typer.Exit(0 if healthy else 1)


@app.command()
def logs(
    service: Annotated[Logged | None, typer.Argument(help="One service. Left out, all of them.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="Lines from the end of each log.")] = 30,
    as_json: JsonFlag = False,
) -> None:
    """Show the end of the services' logs."""
    from ops.stack import logs as files
    from ops.stack.lifecycle import layout_of
    from schemas.settings import load_settings

    if follow and as_json:
        raise typer.BadParameter("--follow never ends, so it cannot give one JSON value.")
    layout, names = layout_of(load_settings()), [name.value for name in ([service] if service else Logged)]
    tails = {name: files.tail(layout.log(name), lines) for name in names}
    if not layout.log(Logged.supervisor).exists():
        say("There are no logs yet. `kvarn up` starts the stack.")
    report(tails, as_json, lambda: "\n".join(files.labelled(name, line) for name in names for line in tails[name]))
    if follow:
        with suppress(KeyboardInterrupt):
            for line in files.follow(layout, names, lambda: True):
                print(harmless(line), flush=True)
