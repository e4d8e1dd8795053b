"""A reprocessing's price and samples, laid out for a person to read."""

import shutil
from collections.abc import Iterator
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ops.cli.pages import table
from ops.reprocess.forecast import Price
from ops.reprocess.preview import Preview
from ops.reprocess.sample import Comparison, Result

BASES = {
    "sample": "the sample's calls",
    "recipe": "earlier calls with this recipe",
    "model": "this model's earlier calls",
    "role": "another model's calls. `--sample 20` measures this one",
    None: "a guess, since no call has been measured. `--sample 20` measures some",
}
MOST_REQUIREMENTS = 10


def preview_page(preview: Preview) -> str:
    if not preview.stale:
        return "Missing or out of date: 0."
    columns = ["to redo", "documents", "passages", "model calls", "tokens in", "tokens out", "time"]
    rows = list(map(_row, preview.steps))
    bases = dict.fromkeys(BASES[price.basis] for price in preview.steps if price.llm_calls)
    spent = f" The sample took {preview.sample_calls:,} model calls." if preview.samples else ""
    notes = [
        *(f"Tokens and time go by {basis}." for basis in bases),
        f"Missing or out of date: {preview.stale:,}. Nothing was changed.{spent}",
    ]
    return "\n\n".join([*map(_side_by_side, preview.samples), table(columns, rows), "\n".join(notes)])


def _row(price: Price) -> list[object]:
    counts = price.documents, price.embedded_passages, price.llm_calls, price.prompt_tokens, price.completion_tokens
    return [price.title, *(f"{count:,}" for count in counts), _time(price.seconds)]


def _side_by_side(compared: Comparison) -> str:
    old, new = compared.old, compared.new
    grid = Table(box=box.SIMPLE_HEAD, expand=True, show_edge=False, pad_edge=False)
    grid.add_column(Text(f"old ({old.method})" if old else "old"), ratio=1, overflow="fold")
    grid.add_column(Text(f"new ({new.method})" if new else "new"), ratio=1, overflow="fold")
    left, right = "\n".join(_lines(old, new)) if old else "None.", "\n".join(_lines(new, old)) if new else ""
    refusals = [*([] if new else ["None, so the old would stand."]), *(f"Refused, {m}" for m in compared.missteps[:5])]
    grid.add_row(Text(left), Text("\n".join(filter(None, (right, *refusals)))))
    console = Console(file=(page := StringIO()), width=shutil.get_terminal_size((120, 0)).columns, color_system=None)
    console.print(grid)
    return "\n".join([f"{compared.document_id} ({compared.step})", *map(str.rstrip, page.getvalue().splitlines())])


def _lines(result: Result, other: Result | None) -> Iterator[str]:
    """Of requirements, only those that the other side lacks."""
    if result.summary is None:
        shared = set(other.requirements if other else ())
        own = [text for text in result.requirements if text not in shared]
        yield f"{len(result.requirements):,} requirements, {len(own):,} of them only here"
        yield from (f"- {text}" for text in own[:MOST_REQUIREMENTS])
    else:
        yield result.summary
        yield from (f"- {argument}" for argument in result.arguments)
        yield f"Tags: {', '.join(result.tags)}"


def _time(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
