"""A workbook that the team has worked in, read back as edits. Rows go by their ids and columns by their headings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import count
from typing import IO

from more_itertools import map_reduce, unique_everseen
from xlsxwriter.utility import xl_col_to_name

from answers.matrix.baseline import NOTICE, Baseline, description, fold
from answers.matrix.cells import Grid, read_cells
from answers.matrix.rows import BACK, CHANGED, DESCRIBING, DISMISSED, DONE, FLAG, FRONT, ID, IN_PROGRESS, PACK, STATUSES
from schemas.edits import ANSWER, COMMENT, OWNER, REQUIREMENT, STATUS, EditedRow, Edits, fingerprint
from schemas.errors import BadInputError

Cells = dict[str, str]

HEADER_WITHIN = 50
MAX_ID = 200
HEADINGS = {heading.casefold(): heading for heading in FRONT | BACK}
SWEDISH_HEADINGS = {"krav": REQUIREMENT, "ansvarig": OWNER, "ägare": OWNER, "svar": ANSWER, "kommentar": COMMENT}
SYNONYMS = {
    DISMISSED: "dismiss, avfärda, avfärdad, avfärdat, avförd, avfört, avvisad, avvisat, avskriven, avskrivet, struken, "
    "struket, ej relevant, inte relevant, ej krav, inget krav",
    DONE: "klar, klart, färdig, färdigt",
    IN_PROGRESS: "pågår, pågående",
}
STATUS_WORDS = {word: status for status in STATUSES for word in (status, *SYNONYMS.get(status, status).split(", "))}


def read_workbook(stream: IO[bytes], name: str) -> Edits:
    """`name` is the file's, for messages. The stream must be able to seek."""
    contents = read_cells(stream, name)
    baseline, extras = _take_baseline(contents.sheets), contents.extras
    tables: list[list[Cells]] = []
    for title, grid in contents.sheets.items():
        if (top := _header_at(grid)) is not None:
            tables.append(_table(grid, top, extras))
        elif grid and not (baseline and reduce(fold, grid, "") in baseline.sheets):
            extras.add(f"the sheet {title}")
    pack = baseline.pack if baseline else _pack_named(tables)
    if not tables or not pack:
        cause = f"no sheet has its headings, with {ID}, {REQUIREMENT} and {PACK}"
        raise BadInputError(f"{name} is not a workbook from Kvarn: {cause}. Name another file, or put them back.")
    if not baseline:
        extras.add("edits that cannot be told from old answers, since the hidden sheet is gone")
    extras.update(f"the empty column {heading}" for heading in _empty_columns(tables))
    known = baseline or Baseline(pack=pack)
    rows = [row for table in tables for row in _edited_rows(table, known, extras)]
    return Edits(pack, name, baseline.edition if baseline else None, rows, sorted(extras))


def check_workbook(pack: str, edits: Edits) -> None:
    if edits.pack != pack:
        raise BadInputError(f"{edits.name} is the matrix of the pack {edits.pack}, not {pack}. Name another file.")


def plain_status(typed: str) -> str:
    return STATUS_WORDS.get(typed.casefold().rstrip(".!"), typed)


def _take_baseline(sheets: dict[str, Grid]) -> Baseline | None:
    title = next((title for title, grid in sheets.items() if grid and grid[0][0] == NOTICE), None)
    return None if title is None else Baseline.from_lines([row[0] for row in sheets.pop(title)])


def _pack_named(tables: list[list[Cells]]) -> str | None:
    packs = Counter(row[PACK] for table in tables for row in table if row.get(PACK))
    return max(packs, key=packs.__getitem__, default=None)


def _empty_columns(tables: list[list[Cells]]) -> set[str]:
    added = {heading for table in tables for row in table[:1] for heading in row} - {*HEADINGS.values()}
    return {heading for heading in added if not any(row.get(heading) for table in tables for row in table)}


def _header_at(grid: Grid) -> int | None:
    """A team's own list may well have an ID, an owner and a status, so it takes more than those."""
    for number, row in enumerate(grid[:HEADER_WITHIN]):
        ours = set(_headings(row)).intersection(HEADINGS.values())
        if ID in ours and len(ours) >= (4 if REQUIREMENT in ours else 8):
            return number
    return None


def _headings(row: list[str]) -> list[str]:
    """A name of its own for each column. Kvarn's go by their first line, in any case."""
    keys = [text.strip().partition("\n")[0].strip().casefold() for text in row]
    known = HEADINGS | {word: ours for word, ours in SWEDISH_HEADINGS.items() if ours.casefold() not in keys}
    headings: dict[str, str] = {}
    uses = {key: count(2) for key in keys}
    for column, (key, text) in enumerate(zip(keys, row, strict=True)):
        heading = wanted = known.get(key) or " ".join(text.split()) or f"Column {xl_col_to_name(column)}"
        while heading.casefold() in headings:
            heading = f"{wanted} ({next(uses[key])})"
        headings[heading.casefold()] = heading
    return list(headings.values())


def _table(grid: Grid, top: int, extras: set[str]) -> list[Cells]:
    header, body = grid[top], [row for row in grid[top + 1 :] if row != grid[top]]
    filled = {column for row in body for column, text in enumerate(row) if text}
    header = header + [""] * (max(filled, default=0) + 1 - len(header))
    used = [(column, name) for column, name in enumerate(_headings(header)) if header[column] or column in filled]
    if top:
        extras.add("rows above the header")
    rows = [{name: row[column].strip() if column < len(row) else "" for column, name in used} for row in body]
    # Totals, and formulas or tick boxes that run on below the table, are no rows.
    proper = [row for row in rows if any(map(row.get, HEADINGS.values()))]
    if len(proper) < len(rows):
        extras.add("cells that belong to no row")
    return proper


def _edited_rows(table: list[Cells], baseline: Baseline, extras: set[str]) -> Iterator[EditedRow]:
    """A requirement with nothing of the team's, now or before, is left out."""
    for id, row in _by_id(table, baseline):
        cells = {heading: text for heading, text in row.items() if heading not in (ID, FLAG, PACK, *DESCRIBING)}
        if id in baseline.described and description(row) != baseline.described[id][1]:
            extras.add("changes in Kvarn's own columns")
        if id in baseline.described and id not in baseline.held and not any(cells.values()):
            continue
        if STATUS in cells:
            cells[STATUS] = plain_status(cells[STATUS])
        _, flagged, earlier = row.get(FLAG, "").partition(CHANGED)
        yield EditedRow(
            id,
            cells,
            described={heading: row[heading] for heading in DESCRIBING if heading in row},
            held=baseline.held.get(id, {}),
            wording=baseline.wording(id),
            earlier=earlier.strip() or None,
            confirmed=id in baseline.flagged and FLAG in row and not flagged,
        )


def _by_id(table: list[Cells], baseline: Baseline) -> Iterator[tuple[str, Cells]]:
    """Copies of a row are joined, but a copy with another requirement in it is a new row, like one with no id."""
    spellings = {id.casefold(): id for id in (*baseline.described, *baseline.held)}
    groups = map_reduce(table, lambda row: spellings.get(row[ID].casefold(), row[ID][:MAX_ID]))
    new = groups.pop("", [])
    for id, rows in groups.items():
        if len(rows) > 1:
            by_wording = map_reduce(rows, lambda row: fingerprint(row.get(REQUIREMENT, "")))
            rows = by_wording.pop(baseline.wording(id) or "", None) or by_wording.pop(next(iter(by_wording)))
            new += [row for copies in by_wording.values() for row in copies]
        yield id, rows[0] if len(rows) == 1 else _joined(rows)
    yield from _with_own_ids(new)


def _joined(copies: list[Cells]) -> Cells:
    return {name: "\n".join(unique_everseen(row[name] for row in copies if row[name])) for name in copies[0]}


def _with_own_ids(rows: Iterable[Cells]) -> Iterator[tuple[str, Cells]]:
    """The id comes from the row's words, so it is the same each time that the file is read."""
    uses: Counter[str] = Counter()
    for row in rows:
        words = row.get(REQUIREMENT) or "|".join(sorted(filter(None, row.values())))
        uses[words] += 1
        yield f"own-{fingerprint(f'{uses[words]} {words}')}", row
