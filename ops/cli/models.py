"""Commands about language models."""

from typing import Annotated

import typer

from ops.cli.output import JsonFlag, report

app = typer.Typer()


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
