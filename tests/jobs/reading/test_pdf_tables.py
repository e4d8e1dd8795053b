import pytest

from tests.jobs.reading.pdfs import DUTIES, Invented

HEADING = ("Nr", "Krav", "Typ")
ROWS = [(f"K{number}", duty, "Ska") for number, duty in enumerate(DUTIES, 1)]
LEFTS = [72, 120, 400, 520]


@pytest.fixture
def paper(tmp_path):
    return Invented(tmp_path)


def cells(rows):
    return [(1, row, column, text) for row, texts in enumerate(rows, 1) for column, text in enumerate(texts, 1)]


@pytest.mark.parametrize(("ruled", "padding"), [(True, 4), (False, 10), (False, 0)])
def test_table_gives_whole_cells_under_their_headings(paper, ruled, padding):
    paper.prose(DUTIES[:1], y=80)
    y = paper.table([HEADING, *ROWS], LEFTS, 120, ruled, padding)
    paper.prose(DUTIES[1:2], y=y + 30)
    read = paper.read()
    assert read.cells == cells([HEADING, *ROWS])
    assert [block.cell.heading for block in read.blocks[4:7]] == list(HEADING)
    assert [block.text for block in read.blocks if not block.cell] == DUTIES[:2]


@pytest.mark.parametrize("ruled", [True, False])
def test_row_goes_on_past_the_heading_that_the_next_page_repeats(paper, ruled):
    start, rest = DUTIES[2].split(" samt ")
    paper.table([HEADING, *ROWS[:2], ("K3", start, "Ska")], LEFTS, 620, ruled)
    paper.turn()
    paper.table([HEADING, ("", f"samt {rest}", ""), *ROWS[3:5]], LEFTS, 72, ruled)
    paper.turn()
    paper.table([HEADING, ROWS[5]], LEFTS, 72, ruled)
    read = paper.read()
    assert read.cells == cells([HEADING, *ROWS])
    assert read.blocks[-1].cell.heading == "Typ"


def test_labels_stay_with_their_values(paper):
    rows = [("Försäkring som leverantören ska ha", DUTIES[0]), ("Sista dag", "2027-03-01"), ("Referenser", DUTIES[1])]
    paper.table(rows, [72, 190, 520], ruled=False, heading=False)
    read = paper.read()
    assert read.cells == cells(rows)
    assert not any(block.cell.heading for block in read.blocks)


def test_two_cells_of_prose_under_headings_are_a_table_and_not_columns(paper):
    rows = [
        ("Krav", "Bevis"),
        (DUTIES[0], DUTIES[1] + " " + DUTIES[2]),
        (DUTIES[3] + " " + DUTIES[4], DUTIES[5]),
        DUTIES[:2],
    ]
    paper.table(rows, [72, 296, 520], ruled=False, padding=12)
    assert paper.read().cells == cells(rows)


def test_merged_cell_and_sideways_heading_keep_their_places(paper):
    y = paper.table([("Nr", "Krav", ""), *ROWS[:1]], LEFTS, padding=30)
    paper.table([(DUTIES[3],)], [72, 520], y, heading=False)
    paper.canvas.rotate(90)
    paper.canvas.drawString(705, -450, "Typ")
    assert paper.read().cells == cells([HEADING, ROWS[0], (DUTIES[3],)])
