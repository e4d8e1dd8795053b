"""Tables as a workbook or a chart, for an answer and for a calculation."""

from collections.abc import Sequence
from io import BytesIO

from fastapi import Response

from answers.tables.chart import NO_CHART, as_svg
from answers.tables.workbook import XLSX, write_workbook
from schemas.errors import BadInputError
from schemas.tables import Table

SVG = "image/svg+xml"


def as_workbook(tables: Sequence[Table], file_name: str) -> Response:
    write_workbook(tables, stream := BytesIO())
    return Response(stream.getvalue(), media_type=XLSX, headers=_saved_as(file_name))


def as_chart(tables: Sequence[Table], file_name: str | None = None) -> Response:
    """Of the first table that can be drawn."""
    if not (chart := next(filter(None, map(as_svg, tables)), None)):
        raise BadInputError(NO_CHART)
    return Response(chart, media_type=SVG, headers=_saved_as(file_name) if file_name else None)


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
