"""`kvarn verify`: the guards on texts from standard input."""

import json
import sys
from decimal import Decimal
from typing import TYPE_CHECKING

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.typed_lines import byte_lines
from schemas.errors import BadInputError

if TYPE_CHECKING:
    from schemas.verify import Verified

app = typer.Typer()

EXAMPLE = '{"text": "Sales were 4.2 million.", "language": "en", "values": [4215000]}'


@app.command()
def verify(as_json: JsonFlag = False) -> None:
    """Check the figures in texts. Standard input is JSON Lines of text, language and values (or sources).

    It needs no running stack, and exits with 1 if any text is not ok.
    """
    if sys.stdin.isatty():
        raise BadInputError(f"verify reads standard input. Pipe it lines such as {EXAMPLE}")
    lines = enumerate(byte_lines(sys.stdin.buffer), 1)
    results = {number: _verified(number, line) for number, line in lines if line.strip()}
    report([result.model_dump(exclude_unset=True) for result in results.values()], as_json, lambda: _page(results))
    if not all(result.ok for result in results.values()):
        raise typer.Exit(1)


def _verified(number: int, line: bytes) -> "Verified":
    from pydantic import ValidationError

    from answers.verify import verify
    from schemas.verify import Submitted, Verified

    try:
        item = Submitted.model_validate(json.loads(line.decode(), parse_float=Decimal, parse_int=Decimal))
    except ValidationError as error:
        cause = "; ".join(": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors()[:3])
    except UnicodeDecodeError:
        cause = "is not valid UTF-8: save the file as UTF-8"
    except (ValueError, ArithmeticError, RecursionError):
        cause = f"is not valid JSON. Give one object on each line, such as {EXAMPLE}"
    else:
        return verify(item)
    say(message := f"line {number}: {cause}")
    return Verified(ok=False, numbers=[], error=message)


def _page(results: dict[int, "Verified"]) -> str:
    lines = []
    for number, result in results.items():
        faults = result.faults or [f"{one.text} is not supported" for one in result.numbers if not one.supported]
        doubts = [f"doubtful: {sentence}" for sentence in result.unsupported]
        lines += [f"line {number}: {remark}" for remark in (*faults, *doubts)]
    return "\n".join([*lines, f"{sum(result.ok for result in results.values())} of {len(results)} texts are ok."])
