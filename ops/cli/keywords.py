"""Commands about the keywords of articles."""

from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import open_store, running_stack

if TYPE_CHECKING:
    from schemas.keywords import Explanation

app = typer.Typer()


@app.command()
def keywords(
    pattern: Annotated[
        list[str] | None, typer.Argument(metavar="[PATTERN]", help="A part of a keyword, or a whole one with *.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="The most keywords to list.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """List the keywords of articles, those of the most articles first."""
    from answers.news.keywords import list_keywords

    with open_store() as connection:
        found = list_keywords(connection, " ".join(pattern or []), limit + 1)
    if found or as_json:
        shown = found[:limit]
        report(shown, as_json, lambda: "\n".join(f"{one.articles:>7,}  {one.keyword}" for one in shown))
    if not found:
        say("No keyword matches." if pattern else "There are no articles yet. Add a feed with `kvarn feeds add`.")
    elif len(found) > limit:
        say(f"These are the first {limit:,}. Narrow the pattern, or raise --limit.")


@app.command()
def explain(
    keyword: Annotated[list[str], typer.Argument(metavar="KEYWORD", help="A name or a term.")],
    as_json: JsonFlag = False,
) -> None:
    """Explain a keyword from the articles that have it, with citations."""
    from serving import client

    explanation = client.explain(running_stack().http_port, " ".join(" ".join(keyword).split()))
    if explanation.notice:
        say(f"The explanation is the built-in one. {explanation.notice}")
    report(explanation, as_json, lambda: _page(explanation))


def _page(explanation: "Explanation") -> str:
    """A model's words stand above those that it points at, and the built-in ones beside their numbers."""
    articles = f"{explanation.articles:,} article{'s' * (explanation.articles != 1)}"
    is_builtin = explanation.method == "builtin"
    numbered, sources = [], []
    for number, citation in enumerate(explanation.citations, 1):
        words = " ".join(citation.text.split())
        numbered.append(f"{words} [{number}]")
        about = " · ".join(map(str, filter(None, (citation.title, citation.published_on, citation.document_id))))
        sources.append(
            "\n    ".join(filter(None, (f"[{number}] {about}", citation.url, None if is_builtin else f"> {words}")))
        )
    body = " ".join(numbered) if is_builtin else explanation.explanation
    return "\n\n".join((f"{explanation.keyword} · {articles} · {explanation.method}", body, "\n".join(sources)))
