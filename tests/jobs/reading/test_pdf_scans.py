import pytest
from PIL import Image, ImageDraw

from jobs.reading.blocks import Page
from jobs.reading.pdf import tesseract
from schemas.settings import Settings
from tests.jobs.reading.pdfs import DUTIES, HEIGHT, Invented

NORWEGIAN = [
    "Leverandøren skal sørge for at løsningen er tilgjengelig hele døgnet.",
    "Tilbudet skal være skrevet på norsk og leveres før fristen utløper.",
]


@pytest.fixture
def cache():
    return Settings().cache


@pytest.fixture
def original(tmp_path):
    return Invented(tmp_path, "original.pdf")


@pytest.fixture
def paper(tmp_path):
    return Invented(tmp_path)


def small_page(paper, image):
    """A strip is read in a fraction of a whole page's time."""
    width, height = (side * 72 / 200 for side in image.size)
    paper.canvas.setPageSize((width, height))
    paper.picture(image, 0, HEIGHT - height, width, height)


def strip(original, points):
    return original.scanned().crop((0, 0, 1650, points * 200 // 72))


def test_slanted_scan_with_a_stamp_gives_paragraphs_cells_and_boxes(original, paper, cache):
    original.text(DUTIES[1], y=30)
    original.table([("Nr", "Krav"), ("Första", DUTIES[3])], [72, 200, 520], 60)
    small_page(paper, strip(original, 150).rotate(1, Image.BICUBIC, fillcolor=255))
    paper.line("Dnr 27/1", 72, HEIGHT - 10)
    read = paper.read(cache)
    assert read.texts == [DUTIES[1], "Nr", "Krav", "Första", DUTIES[3], "Dnr 27/1"]
    assert read.blocks[4].cell == (1, 2, 2, "Krav", None)
    assert (read.content[0], read.gaps) == (Page(1, scanned=True), [])
    assert read.blocks[0].words[0].box[1:3] == pytest.approx((72, 114), abs=4)


def test_norwegian_scan_on_its_side_is_turned_and_read_in_its_own_language(original, paper, cache):
    original.prose(NORWEGIAN * 2, y=30)
    small_page(paper, strip(original, 110).rotate(90, expand=True))
    read = paper.read(cache)
    assert (read.texts, read.gaps) == (NORWEGIAN * 2, [])


def test_picture_with_a_few_labels_is_a_gap_and_a_blank_scan_is_not(original, paper, cache):
    original.line("Leverans till lagret", y=30)
    drawing = strip(original, 100)
    ImageDraw.Draw(drawing).ellipse((900, 40, 1100, 240), fill=60)
    for image in (drawing, Image.new("L", (600, 600), 235)):
        small_page(paper, image)
        paper.turn()
    read = paper.read(cache)
    assert "Leverans till lagret" in read.texts
    assert [(gap.page, "picture" in gap.reason) for gap in read.gaps] == [(1, True)]


def test_ocr_past_its_time_limit_is_a_gap(original, paper, cache, monkeypatch):
    monkeypatch.setattr(tesseract, "SECONDS", 0)
    original.text(DUTIES[0], y=30)
    small_page(paper, strip(original, 60))
    assert ["OCR took over 0 s" in gap.reason for gap in paper.read(cache).gaps] == [True]


def test_scan_outlines_and_garbled_text_are_gaps_that_name_the_cause_without_tesseract(original, paper, tmp_path):
    original.text(DUTIES[0], y=30)
    small_page(paper, strip(original, 60))
    paper.turn()
    for x in range(0, 560, 4):
        paper.canvas.circle(x, 30, 1.5, fill=1, stroke=0)
    paper.turn()
    paper.canvas.setFont("Helvetica", 4)
    for y in (10, 20, 30):
        paper.canvas.drawString(10, y, "Ohyhudqwruhq vnd kd hq iruvdnulqj vrp wdfnhu vndgru " * 4)
    paper.turn()
    paper.line("Resten går att läsa.", y=HEIGHT - 30)
    (cache := tmp_path / "a file").touch()
    read = paper.read(cache)
    assert read.texts == ["Resten går att läsa."]
    assert [gap.page for gap in read.gaps if "Tesseract could not be downloaded" in gap.reason] == [1, 2, 3]
