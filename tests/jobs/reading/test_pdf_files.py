import unicodedata
from collections import Counter

import pypdfium2 as pdfium
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption

from jobs.reading.blocks import Page
from jobs.reading.pdf import document, glyphs, pages
from schemas.errors import BadInputError
from tests.jobs.reading.pdfs import BOLD, DUTIES, PLAIN, Invented, Read


def squeezed(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def three_pages(folder, **options):
    paper = Invented(folder, **options)
    for duty in DUTIES[:3]:
        paper.text(duty)
        paper.turn()
    return paper.save()


def test_only_a_password_for_opening_stops_the_reading(tmp_path):
    assert Read(three_pages(tmp_path, encrypt=StandardEncryption("", "owner", canCopy=0))).texts == DUTIES[:3]
    with pytest.raises(BadInputError, match="password"):
        Read(three_pages(tmp_path, encrypt="secret"))


def test_corrupt_file_and_too_many_pages_are_refused_with_the_cause(tmp_path, monkeypatch):
    path = three_pages(tmp_path)
    monkeypatch.setattr(document, "MAX_PAGES", 2)
    with pytest.raises(BadInputError, match="more than 2 pages"):
        Read(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(BadInputError, match="damaged"):
        Read(path)


def test_damaged_page_is_a_gap_and_the_others_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "PAGES_AT_A_TIME", 2)
    path = three_pages(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"/Kids [ 3 0 R 4 0 R", b"/Kids [ 3 0 R 0 0 R"))
    read = Read(path)
    assert read.texts == [DUTIES[0], DUTIES[2]]
    assert [(gap.page, "damaged" in gap.reason) for gap in read.gaps] == [(2, True)]
    assert [part.number for part in read.content if isinstance(part, Page)] == [1, 2, 3]


def test_page_with_too_many_characters_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(glyphs, "MAX_CHARACTERS", len(DUTIES[1]) + 1)
    read = Read(three_pages(tmp_path))
    assert (read.texts, [gap.page for gap in read.gaps]) == ([DUTIES[1]], [1, 3])


def test_fields_and_comments_are_read_and_an_attached_file_is_a_gap(tmp_path):
    paper = Invented(tmp_path)
    paper.line("Sista anbudsdag:")
    paper.canvas.acroForm.textfield(name="day", value="2027-03-01", x=160, y=737, width=120, height=16)
    paper.canvas.acroForm.checkbox(name="sign", checked=True, x=72, y=700, size=10)
    paper.line("Anbudet ska signeras", 86, 141)
    paper.canvas.freeTextAnnotation("Tiden är förlängd.", "/Helv 10 Tf", (72, 500, 300, 540))
    paper.turn()
    with pdfium.PdfDocument(paper.save()) as file:
        file.new_attachment("priser.xlsx").set_data(b"invented")
        file.save(tmp_path / "attached.pdf")
    read = Read(tmp_path / "attached.pdf")
    assert read.texts[::2] == ["Sista anbudsdag: 2027-03-01", "Tiden är förlängd."]
    assert f"{read.blocks[1].marker or ''} {read.texts[1]}".strip() == "☒ Anbudet ska signeras"
    assert ["priser.xlsx" in gap.reason for gap in read.gaps] == [True]


def test_sizeable_picture_is_a_gap_but_logo_banner_and_blank_page_are_not(tmp_path):
    paper = Invented(tmp_path)
    for page in (1, 2):
        paper.picture(Image.new("L", (60, 8), 90), height=70)
        paper.prose(DUTIES)
        paper.picture(Image.new("L", (9, 9), page), 72, 400, *((120, 50), (300, 200))[page - 1])
        paper.turn()
    paper.turn()
    assert [gap.page for gap in paper.read().gaps] == [2]


WORDS = st.sampled_from(["ska", "Krav", "1.", "a)", "•", "-", "leve-", "7.3", "....", "5", "år.", "Ja:", *DUTIES[:2]])
PLACED = st.tuples(WORDS, st.sampled_from([40, 90, 200, 310]), st.sampled_from([PLAIN, BOLD]), st.integers(6, 14))


@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(st.lists(st.tuples(st.integers(0, 24), PLACED), max_size=25), min_size=1, max_size=2), st.booleans())
def test_no_layout_loses_a_letter_or_misplaces_a_word(tmp_path_factory, sheets, ruled):
    paper = Invented(tmp_path_factory.getbasetemp())
    paper.canvas.setPageSize((1200, 842))
    taken = set()
    for page, placed in enumerate(sheets):
        y = 200
        for step, (text, x, font, size) in placed:
            y += step
            if not taken & {(page, size, near) for near in range(y - 14, y + 1)}:  # or it may pass for fake bold
                taken.add((page, size, y))
                paper.line(text, x, y, font, size)
        if ruled:
            paper.canvas.grid([30 + page, 190, 1100], [650 - 99 * page, 500, 450])
        paper.turn()
    with pdfium.PdfDocument(paper.save()) as file:
        written = "".join(page.get_textpage().get_text_range() for page in file)
    blocks = Read(paper.path).blocks
    assert Counter(squeezed("".join((block.marker or "") + block.text for block in blocks))) == Counter(
        squeezed(written)
    )
    for block in blocks:
        assert squeezed("".join(block.text[start:end] for start, end, _ in block.words)) == squeezed(block.text)


def test_real_tender_loses_only_its_header_and_page_numbers(real_data):
    path = real_data / "tenders/packs/sv-adda/Upphandlingsdokument (GDPR).pdf"
    ours = squeezed("".join((block.marker or "") + block.text for block in Read(path).blocks))
    with pdfium.PdfDocument(path) as file:
        lines = [line for page in file for line in page.get_textpage().get_text_range().splitlines()]
    assert {line.split()[0] for line in lines if squeezed(line) not in ours} == {"10539", "Sida"}
