"""Calculations, with no model."""

from io import BytesIO
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response

from answers.calculations import calculations, run
from answers.calculations.declaration import Listing
from answers.tables.chart import NO_CHART, as_svg
from answers.tables.workbook import XLSX, write_workbook
from schemas.errors import BadInputError
from schemas.tables import Table
from serving.lanes import Lane
from serving.needs import Granted, Shared

router = APIRouter(prefix="/calculations", tags=["calculations"])

SVG = "image/svg+xml"
CALCULATING = Lane("calculations", 4)

Arguments = Annotated[dict[str, Any] | None, Body(examples=[{"period": "2026-Q1"}])]
Format = Annotated[Literal["json", "xlsx", "svg"], Query(description="The table, a workbook or a bar chart.")]


@router.get("")
def list_calculations(shared: Shared, grant: Granted) -> list[Listing]:
    """Those that the caller may run."""
    grant.require_reading()
    return [one.listing() for one in calculations(shared.settings, grant).values()]


@router.post("/{name}", response_model=Table, responses={200: {"content": {XLSX: {}, SVG: {}}}})
async def run_calculation(
    name: str, shared: Shared, grant: Granted, arguments: Arguments = None, format: Format = "json"
) -> Response:
    """The body holds the arguments. In JSON a decimal is a string, so that it stays exact."""
    grant.require_reading()
    return await CALCULATING.run(lambda: _response(run(shared.settings, grant, name, arguments or {}), format))


def _response(table: Table, format: str) -> Response:
    if format == "json":
        return Response(table.model_dump_json(), media_type="application/json")
    if format == "xlsx":
        write_workbook([table], stream := BytesIO())
        saved_as = {"Content-Disposition": f'attachment; filename="{table.calculation}.xlsx"'}
        return Response(stream.getvalue(), media_type=XLSX, headers=saved_as)
    if svg := as_svg(table):
        return Response(svg, media_type=SVG)
    raise BadInputError(NO_CHART)
