"""Tables as text, charts and workbooks. The figures are invented."""

import zipfile
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO
from xml.etree import ElementTree

from openpyxl import load_workbook

from answers.tables.chart import ABOVE, BELOW, MOST_BARS, WIDTH, as_svg
from answers.tables.text import as_text
from answers.tables.workbook import write_workbook
from schemas.tables import Column, Table

COLUMNS = [Column(name="who", title="Who"), Column(name="year", title="Year"), Column(name="n", title="Sum", unit="kr")]
PROFIT = Table(
    title="Profit: a/b",
    columns=COLUMNS,
    rows=[["架空", 2026, Decimal("3000.50")], ["Exempel", 2026, Decimal("-1500.25")]],
    totals=[None, None, Decimal("1500.25")],
    filters={"region": "North"},
    since=date(2026, 1, 1),
    until=date(2026, 3, 31),
    complete=False,
    gaps="March is missing.",
)
HOSTILE = ["=1+1", "<r><t>&</r>", "<script>\x01</script>", "https://example.test", "007"]


def with_rows(rows):
    return Table(title="Odd", columns=COLUMNS, rows=rows)


def opened(*tables):
    write_workbook(tables, stream := BytesIO())
    return load_workbook(stream), zipfile.ZipFile(stream).namelist()


def test_text_aligns_amounts_and_says_what_they_cover():
    assert as_text(PROFIT).splitlines()[2:] == [
        "Who      Year   Sum (kr)",
        "-------  ----  ---------",
        "架空     2026   3,000.50",
        "Exempel  2026  -1,500.25",
        "-------  ----  ---------",
        "Total           1,500.25",
        "",
        "Period: 2026-01-01 to 2026-03-31",
        "Filters: region = North",
        "Data: INCOMPLETE. March is missing.",
    ]


def test_bars_are_to_scale_on_both_sides_of_zero():
    chart = ElementTree.fromstring(as_svg(PROFIT))
    gain, loss = ([float(chart.find(f"*[@fill='{fill}']").get(x)) for x in ("x", "width")] for fill in (ABOVE, BELOW))
    assert (round(gain[1] / loss[1], 2), round(sum(loss) - gain[0]), sum(gain) < WIDTH) == (2, 0, True)
    assert "March is missing." in "".join(chart.itertext())


def test_chart_keeps_text_as_text_and_says_what_it_leaves_out():
    rows = [[text, 1, 0] for text in [*HOSTILE, "long " * 99] * 10]
    words = [text.text for text in ElementTree.fromstring(as_svg(with_rows(rows)))]
    assert {"<script></script>", "long " * 6 + "long…", f"The first {MOST_BARS} of 60 rows are drawn."} < set(words)
    assert as_svg(with_rows(rows[:1])) is as_svg(with_rows([["a", "b", None]] * 2)) is None


def test_number_that_cannot_be_written_out_is_text():
    table = with_rows([["a", None, Decimal("1e999")], ["b", None, float("nan")]])
    assert [row[2] for row in opened(table)[0].worksheets[0].values][1:] == ["1E+999", "NaN"]
    assert as_svg(table) is None


def test_workbook_has_numbers_a_chart_and_a_sheet_on_what_they_cover():
    book, parts = opened(PROFIT, PROFIT.model_copy(update={"query": "SELECT 1", "rows": [], "totals": None}))
    assert list(book.worksheets[0].values)[2:4] == [("Exempel", 2026, -1500.25), ("Total", None, 1500.25)]
    about = {("Period", "2026-01-01 to 2026-03-31"), ("Filters", "region = North"), ("SQL", "SELECT 1")}
    assert about | {("Data", "INCOMPLETE. March is missing.")} < set(book["About"].values)
    assert [part for part in parts if "charts/" in part] == ["xl/charts/chart1.xml"]


def test_workbook_keeps_text_as_text_and_loses_no_digit():
    book, _ = opened(with_rows([[text, date(2026, 3, 1), 10**17 + 1] for text in HOSTILE]))
    sheet = book.worksheets[0]
    assert [(cell.value.replace("_x0001_", "\x01"), cell.data_type) for cell in sheet["A"][1:]] == [
        (t, "s") for t in HOSTILE
    ]
    assert (sheet["B2"].value, sheet["C2"].value) == (datetime.fromisoformat("2026-03-01"), "100000000000000001")
