"""Calculations, with no model."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response

from answers.calculations import calculations, run
from answers.calculations.declaration import Listing
from answers.tables.workbook import XLSX
from schemas.tables import Table
from serving.api.table_files import SVG, as_chart, as_workbook
from serving.lanes import CALCULATING
from serving.needs import Granted, Shared

router = APIRouter(prefix="/calculations", tags=["calculations"])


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
    return as_workbook([table], f"{table.calculation}.xlsx") if format == "xlsx" else as_chart([table])
