"""Commands about language models."""

from typing import Annotated

import typer

from ops.cli.documents import running_stack
from ops.cli.output import JsonFlag, progress_line, report, say

app = typer.Typer()


@app.command()
def reprocess(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the documents and change nothing.")] = False,
    wait: Annotated[bool, typer.Option("--wait/--no-wait", help="Return when they are written.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Redo the summaries and tender files whose results are missing or out of date."""
    from ops.reprocess import reprocess

    settings = running_stack()
    with progress_line() as progress:
        result = reprocess(settings, dry_run, wait, say, progress)
    outcome = "" if dry_run else f" Failed {result.failed:,}, model calls {result.llm_calls:,}." if wait else " Queued."
    report(result, as_json, lambda: f"Missing or out of date: {result.stale:,}.{outcome}")
    raise typer.Exit(1 if result.failed else 0)


@app.command()
def prompts(name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None, as_json: JsonFlag = False) -> None:
    """List the prompts, or print one. NAME.txt in the `prompts` folder replaces it."""
    from jobs.llm.prompt_files import Prompts
    from schemas.settings import load_settings

    texts = Prompts(load_settings().prompts).texts
    if name is None:
        report(texts, as_json, lambda: "\n".join(texts))
    elif name in texts:
        report(texts[name], as_json, lambda: texts[name])
    else:
        raise typer.BadParameter(f"the prompts are {', '.join(texts)}")
