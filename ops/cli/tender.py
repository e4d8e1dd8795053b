"""The command for tender packs."""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, harmless, print_json, progress_line, say
from ops.cli.reaching import running_stack
from ops.cli.usage import reading_arguments
from schemas.packs import pack_name

app = typer.Typer()


def _pack_name(typed: str) -> str:
    with reading_arguments():
        return pack_name(typed)


@app.command()
def tender(
    pack: Annotated[str, typer.Option(metavar="NAME", callback=_pack_name, help="The same name amends the pack.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH...]", exists=True, help="All its files, folders or zips. With none, as stored."),
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add the files, and keep the pack's others.")] = False,
    xlsx: Annotated[
        Path | None, typer.Option(dir_okay=False, metavar="FILE", help="The workbook. The team's edits in it are kept.")
    ] = None,
    read: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="Take in the edits of another copy."),
    ] = None,
    csv: Annotated[Path | None, typer.Option(dir_okay=False, metavar="FILE", help="The requirements as CSV.")] = None,
    pdf: Annotated[
        Path | None, typer.Option(file_okay=False, metavar="FOLDER", help="The PDFs, with requirements highlighted.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find every requirement in a tender pack, and write the compliance matrix. Exits with 1 if anything is unread."""
    from answers.matrix.exports import as_json as matrix_as_json
    from ops.cli.matrix_page import matrix_page
    from ops.matrix_files import MatrixFiles
    from ops.tender import read_pack

    files = MatrixFiles(pack, say, xlsx, csv, pdf, read or ())
    files.check()
    settings = running_stack()
    with progress_line() as progress:
        outcome = read_pack(settings, files, paths or (), add, progress)
    if as_json:
        cost = {"embedded_passages": outcome.work.embedded_passages, "llm_calls": outcome.work.llm_calls}
        print_json(matrix_as_json(outcome.matrix) | {"changes": outcome.news} | cost)
    else:
        print(harmless(matrix_page(outcome.matrix, outcome.news)))
        if not (xlsx or csv):
            say("\n--xlsx matrix.xlsx writes every requirement to a workbook.")
    raise typer.Exit(0 if outcome.matrix.complete else 1)
