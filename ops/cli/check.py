"""The command that checks the store's data."""

from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import running_stack
from schemas.errors import KvarnError

if TYPE_CHECKING:
    from schemas.quality import CheckReport

app = typer.Typer()


@app.command()
def check(
    accept: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Accept what this check finds now, such as a loss.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check every row of the store, and your own expectations. A failure opens an alert."""
    from ops.quality import run
    from ops.quality.suites import SUITES
    from schemas.settings import load_settings

    names = [one.name for suite in SUITES.values() for one in suite]
    if not set(accept or ()) <= set(names):
        raise typer.BadParameter(f"the checks are {', '.join(names)}", param_hint="--accept")
    try:
        settings = running_stack()
    except KvarnError as error:  # what can run without the stack does, and the rest fails
        say(str(error))
        settings = load_settings()
    result = run.check(settings, accept or ())
    report(result, as_json, lambda: _in_words(result))
    raise typer.Exit(0 if result.success else 1)


def _in_words(result: "CheckReport") -> str:
    failures = [f"{failure.check_name}: {failure.message}\n" for failure in result.failed]
    checks = len(result.results)
    verdict = f"{len(failures)} of {checks} checks failed." if failures else f"All {checks} checks passed."
    return "\n".join([*failures, f"{verdict} Report: {result.page}" if result.page else verdict])
