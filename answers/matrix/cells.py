"""The cells of an .xlsx file, as the text that a person saw in them."""

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import IO, Any

from answers.matrix.book import FILLS, LONG_TEXTS, RUNS_ON_PATTERN
from schemas.errors import BadInputError

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_RATIO = 200
MAX_CELLS = 30_000_000
CHARACTERS_IN_A_CELL = 32  # so that one long shared text cannot be multiplied for free
# openpyxl has no error of its own for a damaged part.
DAMAGE = (
    zipfile.BadZipFile, zlib.error, ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError,
    SyntaxError, TypeError, ValueError,
)  # fmt: skip
PARTS = {"notes": "comments", "pictures": "/media/", "charts": "/charts/", "pivot tables": "/pivot", "macros": "/vba"}
ESCAPE = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
FILL = re.compile(r"<fgColor ([^<>]*)")

Grid = list[list[str]]

warnings.filterwarnings("ignore", module="openpyxl")  # of what it would lose on saving, which it never does here


@dataclass
class Contents:
    """`extras` names what the file holds besides the text of its cells."""

    sheets: dict[str, Grid] = field(default_factory=dict)
    extras: set[str] = field(default_factory=set)
    size: int = 0


def read_cells(stream: IO[bytes], name: str) -> Contents:
    try:
        contents = Contents(extras=_inspect(stream, name))
        for sheet in _opened(stream, with_formulas=True).worksheets:
            contents.sheets[sheet.title] = list(_rows(sheet, stream, contents, name))
    except DAMAGE as error:
        advice = "Save it as an Excel workbook (.xlsx) without a password."
        raise BadInputError(f"{name} is not an .xlsx workbook, or is damaged ({error}). {advice}") from None
    _join_long_texts(contents.sheets)
    return contents


def _opened(stream: IO[bytes], with_formulas: bool) -> Any:
    from openpyxl import load_workbook  # slow to import, and most runs read no workbook

    return load_workbook(stream, read_only=True, data_only=not with_formulas, keep_links=False)


def _inspect(stream: IO[bytes], name: str) -> set[str]:
    """Refuses a zip bomb before anything is unpacked, and names what is not cells."""
    limit = min(MAX_UNPACKED_BYTES, MAX_RATIO * stream.seek(0, io.SEEK_END))
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        unbounded = any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members)
        if unbounded or sum(member.file_size for member in members) > limit:
            raise BadInputError(f"{name} is too large unpacked, or a zip bomb. Remove what Kvarn need not read.")
        paths = archive.namelist()
        styles = archive.read("xl/styles.xml").decode() if "xl/styles.xml" in paths else ""
    extras = {what for what, part in PARTS.items() if any(part in path.lower() for path in paths)}
    colours = FILL.findall(styles.partition("</fills>")[0])
    is_coloured = any(not any(fill in colour.upper() for fill in FILLS) for colour in colours)
    return extras | {"colours"} if is_coloured else extras


def _rows(sheet: Any, stream: IO[bytes], contents: Contents, name: str) -> Iterator[list[str]]:
    """The rows that hold anything. A formula gives its result, or itself where no program has worked it out."""
    results = enumerate(_results(stream, sheet.title))
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows()):
        texts = [_text(cell, cell.value) for cell in row]
        if formulas := [column for column, cell in enumerate(row) if cell.data_type == "f"]:
            contents.extras.add("formulas")
            worked_out = next(cells for place, cells in results if place == number)
            for column in formulas:
                if worked_out[column].value is not None or worked_out[column].data_type == "str":
                    texts[column] = _text(row[column], worked_out[column].value)
        contents.size += 1 + len(texts) + sum(map(len, texts)) // CHARACTERS_IN_A_CELL
        if contents.size > MAX_CELLS:
            raise BadInputError(f"{name} spans over {MAX_CELLS:,} cells. Remove what Kvarn need not read.")
        if any(texts):
            yield texts


def _results(stream: IO[bytes], title: str) -> Iterator[Any]:
    """A second reading of the sheet, which starts only if a formula turns up."""
    sheet = _opened(stream, with_formulas=False)[title]
    sheet.reset_dimensions()
    yield from sheet.iter_rows()


def _text(cell: Any, value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return ESCAPE.sub(lambda code: chr(int(code[1], 16) or 0xFFFD), value) if "_x" in value else value
        case bool():
            return str(value).upper()
        case int() | float():
            return f"{value * 100:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
        case datetime():
            return f"{value:%Y-%m-%d}" if value.time() == time() else f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
        case _:
            return str(getattr(value, "text", value))  # an array formula has its text there


def _join_long_texts(sheets: dict[str, Grid]) -> None:
    """Each rest is used once, so that copies of a cell cannot multiply it."""
    parts: dict[str, list[str]] = defaultdict(list)
    for key, *texts in sheets.get(LONG_TEXTS, []):
        parts[key] += texts[:1]
    if parts:
        for grid in sheets.values():
            for row in grid:
                row[:] = [RUNS_ON_PATTERN.sub(lambda mark: "".join(parts.pop(mark[1], mark[0])), text) for text in row]
