"""Commands that try calculations with no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import running_stack
from schemas.access import OWNER
from schemas.errors import KvarnError

if TYPE_CHECKING:
    from answers.calculations import Calculation
    from schemas.settings import Settings

app = typer.Typer()
calc = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="List and run calculations, with no model.")
app.add_typer(calc, name="calc")

EXAMPLE = "kvarn calc run sales_by_customer period=2026-Q1 --xlsx sales.xlsx --chart sales.svg"


@calc.command("list")
def list_calculations(as_json: JsonFlag = False) -> None:
    """List the calculations and what they take, and name each broken file."""
    from answers.calculations import broken_files, calculations
    from schemas.settings import load_settings

    settings = load_settings()
    found, broken = calculations(settings, OWNER).values(), broken_files(settings)
    report([one.listing() for one in found], as_json, lambda: "\n\n".join(map(_entry, found)))
    for cause in broken:
        say(f"kvarn: {cause}")
    if broken:
        raise typer.Exit(1)


@calc.command("run")
def run_calculation(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `kvarn calc list` gives it.")],
    pairs: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Such as period=2026-Q1.")] = None,
    xlsx: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write a workbook.")] = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write an SVG chart.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a calculation. One with a database of its own needs no stack."""
    from answers.calculations import calculation, run
    from answers.tables.text import as_text
    from ops.cli.answer_page import save_chart, save_workbook
    from schemas.settings import load_settings

    arguments, settings = _arguments(pairs or []), load_settings()
    if not calculation(settings, OWNER, name).database:
        settings = _with_store(settings)
    try:
        table = run(settings, OWNER, name, arguments)
    except KvarnError as error:
        for note in getattr(error, "__notes__", ()):
            say(note)
        raise
    report(table, as_json, lambda: as_text(table))
    saved = [save([table], path) for save, path in ((save_workbook, xlsx), (save_chart, chart)) if path]
    if not all(saved):
        raise typer.Exit(1)


@calc.command()
def example(as_json: JsonFlag = False) -> None:
    """Add an invented company's sales: a database in Kvarn's Postgres, and three calculations over it."""
    from answers.calculations.catalogue import folder_of
    from ops.sales_example import install
    from schemas.settings import load_settings

    settings = _with_store(load_settings())
    database, folder = install(settings), folder_of(settings)
    done = f"The invented sales are in the database {database}, and their calculations in {folder}. Try:\n  {EXAMPLE}"
    report({"database": database, "folder": folder}, as_json, lambda: done)


def _with_store(settings: "Settings") -> "Settings":
    """The folder stays the one that `kvarn calc list` reads, whichever the stack was started with."""
    return running_stack().replacing({"calculations": settings.calculations})


def _arguments(pairs: list[str]) -> dict[str, str]:
    arguments = {key: value for key, is_pair, value in (pair.partition("=") for pair in pairs) if is_pair}
    if len(arguments) < len(pairs):
        raise typer.BadParameter("write each argument once, as KEY=VALUE, and quote a value that has spaces")
    return arguments


def _entry(one: "Calculation") -> str:
    lines = [f"{one.name}: {one.title}", one.description]
    if one.period:
        lines.append(f"period, or since and until ({one.period}): such as 2026, 2026-Q1, 2026-03 or 2026-03-31")
    for name, parameter in one.parameters.items():
        fallback = "optional" if parameter.default is None else f"default {parameter.default}"
        need = "required" if parameter.required else fallback
        lines.append(f"{name} ({need}): {parameter.expected}. {parameter.description}".rstrip())
    return "\n    ".join(lines)
