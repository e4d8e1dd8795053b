import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.jobs.reading.pdfs import BOLD, DUTIES, HEIGHT, PLAIN, Invented, Read


@pytest.fixture
def paper(tmp_path):
    return Invented(tmp_path)


def test_wrapped_lines_join_and_requirements_without_a_full_stop_stay_apart(paper):
    texts = [DUTIES[0][:-1], "Konsulten talar svenska", "Konsulten har körkort", DUTIES[1][:-1], "Giltigt intyg"]
    y = 100
    for text in texts:
        y = paper.text(text, y=y)
    assert paper.read().texts == texts


def test_double_spaced_lines_are_one_paragraph(paper):
    for index, line in enumerate(simpleSplit(" ".join(DUTIES), PLAIN, 10, 450)):
        paper.line(line, y=100 + 23 * index)
    assert paper.read().texts == [" ".join(DUTIES)]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("leve-", "ransen", "leveransen"),
        ("IT-", "konsult", "IT-konsult"),
        ("e-", "post", "e-post"),
        ("varu-", "och", "varu- och"),
        ("2026-", "01-15", "2026-01-15"),
        ("on-", "site", "on-site"),
        ("punkt", "7.3 Priser", "punkt 7.3 Priser"),
    ],
)
def test_line_end_keeps_only_a_real_hyphen_and_a_wrapped_reference_is_no_marker(paper, end, start, joined):
    opening = "Leverantören ska arbeta on-site under hela avtalstiden och därvid ansvara för samtliga delar av"
    paper.line(f"{opening} {end}")
    paper.line(f"{start} i avtalet.", y=112)
    assert paper.read().texts == [f"{opening} {joined} i avtalet."]


def test_headings_get_levels_and_bold_requirements_and_contents_are_none(paper):
    paper.line("1. Krav " + "." * 80 + " 2", font=BOLD)
    paper.line("1.1 Försäkring " + ". " * 40 + "2", y=112, font=BOLD)
    paper.line("1. Krav", y=150, font=BOLD, size=16)
    paper.line("1.1 Försäkring", y=180, font=BOLD)
    paper.line("Belopp", y=paper.prose(DUTIES[:2], y=200), font=BOLD)
    paper.line("Anbudet ska vara undertecknat", y=paper.prose(DUTIES[2:4], y=290), font=BOLD)
    paper.line("1.2 Referenser", y=390)
    paper.prose(DUTIES[4:], y=410)
    read = paper.read()
    assert read.texts[:2] == ["Krav 2", "Försäkring 2"]
    assert [(block.heading, block.marker, block.text) for block in read.blocks if block.heading] == [
        (1, "1.", "Krav"),
        (2, "1.1", "Försäkring"),
        (3, None, "Belopp"),
        (2, "1.2", "Referenser"),
    ]


def test_items_nest_whether_their_markers_come_late_are_symbols_or_are_drawn(paper):
    y = paper.text(DUTIES[0], 90, width=400)
    paper.line("a)")
    paper.text(DUTIES[1], 110, y, 380)
    paper.line("n", 92, y, "ZapfDingbats", 8)
    paper.text(DUTIES[2], 110, y + 24, 380)
    paper.canvas.circle(95, HEIGHT - y - 21, 1.7, stroke=0, fill=1)
    paper.line("b)", y=y + 48)
    paper.line("Intyg", 90, y + 48)
    blocks = paper.read().blocks
    assert [(block.item, block.text) for block in blocks] == [
        (1, DUTIES[0]),
        (2, DUTIES[1]),
        (2, DUTIES[2]),
        (1, "Intyg"),
    ]
    assert [blocks[0].marker, blocks[2].marker] == ["a)", "•"]


def test_sentence_crosses_the_page_past_footnote_footer_and_header(paper):
    for page, (y, text) in enumerate([(700, "Vitet är 5 000 kr för varje påbörjad"), (90, "vecka av försening.")], 1):
        paper.line(text, y=y)
        paper.prose(DUTIES[3 * page - 3 : 3 * page], y=200)
        if page == 1:
            paper.line("1 Se bilaga 4.", y=750, size=7)
        paper.line(f"Sida {page} av 2", 280, 810)
        paper.line("Exempelby kommun, dnr 27/1", y=40)
        paper.turn()
    read = paper.read()
    assert read.texts == [
        *DUTIES[:3],
        "Vitet är 5 000 kr för varje påbörjad vecka av försening.",
        "1 Se bilaga 4.",
        *DUTIES[3:],
    ]
    block = read.blocks[3]
    boxes = {block.text[word.start : word.end]: word.box for word in block.words}
    assert (block.page, boxes["påbörjad"].page, boxes["vecka"].page) == (1, 1, 2)
    assert boxes["vecka"][1:] == pytest.approx((72, HEIGHT - 92, 98, HEIGHT - 81), abs=2)


def test_body_text_that_repeats_at_the_top_of_every_page_is_kept(paper):
    for page in range(1, 5):
        paper.line(f"Krav {page}", y=80, font=BOLD, size=14)
        paper.line("Konsulten ska ha fem års erfarenhet.", y=105)
        paper.prose([DUTIES[page]], y=140)
        paper.line("Ja/Nej. Ja krävs", y=760)
        paper.line("Svara i formuläret nedan", y=748)
        paper.line(f"Skäl {7 * page}", y=736)
        paper.turn()
    texts = paper.read().texts
    assert [texts.count("Konsulten ska ha fem års erfarenhet."), texts.count("Ja/Nej. Ja krävs")] == [4, 4]
    assert {"Krav 1", "Krav 4"} <= set(texts)


def test_form_label_that_happens_to_end_two_pages_is_kept(paper):
    for page in range(4):
        paper.prose(DUTIES[page : page + 2], y=200)
        paper.line("Ditt svar?", y=790 if page < 2 else 400, size=8)
        paper.turn()
    assert paper.read().texts.count("Ditt svar?") == 4


def test_line_that_runs_off_the_page_is_whole(paper):
    paper.line(" ".join(DUTIES[:3]))
    assert paper.read().texts == [" ".join(DUTIES[:3])]


def test_one_page_is_no_evidence_of_a_header(paper):
    paper.line("Sista anbudsdag 2027-03-01", y=40)
    paper.prose(DUTIES)
    assert paper.read().texts == ["Sista anbudsdag 2027-03-01", *DUTIES]


@pytest.mark.parametrize(("count", "step"), [(2, 0), (2, 6), (3, 0), (3, 4)])
def test_columns_are_read_in_order_between_full_width_text(paper, count, step):
    width = 465 / count - 15
    lines = simpleSplit(" ".join(DUTIES * 2), PLAIN, 10, width)
    height = -(-len(lines) // count)
    paper.line("Allmänna villkor för leverans av varor och tjänster", y=80, font=BOLD, size=16)
    for index in sorted(range(len(lines)), key=lambda index: index % height):
        column, row = divmod(index, height)
        paper.line(lines[index], 72 + column * (width + 15), 110 + 12 * row + step * (column % 2))
    paper.text(DUTIES[0], y=130 + 12 * height)
    title, *columns, last = paper.read().texts
    assert (title[:8], " ".join(columns), last) == ("Allmänna", " ".join(DUTIES * 2), DUTIES[0])
    assert all(text.endswith(".") for text in columns)


def test_columns_whose_paragraphs_begin_side_by_side_by_chance_are_no_table(paper):
    paper.prose(DUTIES[:3] * 3, width=215)
    paper.prose(DUTIES[3:] * 3, 307, width=215)
    assert paper.read().texts == DUTIES[:3] * 3 + DUTIES[3:] * 3


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_turned_and_cropped_page_reads_the_same_with_boxes_on_its_words(paper, turn):
    paper.canvas.translate(300, 420)
    paper.canvas.rotate(turn)
    paper.canvas.translate(-300, -600)
    paper.prose(DUTIES[:3], 100, 200, 380)
    paper.canvas.resetTransforms()
    paper.line("Skärmärke", 2, 12)
    with pdfium.PdfDocument(paper.save()) as document:
        document[0].set_rotation(90)
        document[0].set_cropbox(30, 30, 570, 810)
        document.save(turned := paper.path.with_name("turned.pdf"))
        read, text = Read(turned), document[0].get_textpage()
        assert read.texts == DUTIES[:3]
        assert text.get_text_bounded(*read.blocks[1].words[2].box[1:]).strip() == "bifoga"


@pytest.mark.parametrize("slant", [0, 45])
def test_watermark_and_doubled_letters_leave_the_sentences_as_they_are(paper, slant):
    paper.prose(DUTIES, y=330)
    paper.prose(DUTIES, 72.4, 330.2)
    paper.canvas.translate(150, 400)
    paper.canvas.rotate(slant)
    paper.line("UTKAST", 0, HEIGHT, size=80)
    assert paper.read().texts == DUTIES


def test_ligature_is_spelt_out_and_footnote_mark_does_not_change_a_figure(paper):
    text = paper.canvas.beginText(72, 700)
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    text.setFont("Vera", 10)
    text.textOut("Speciﬁkationen gäller högst 500")
    text.setFont(PLAIN, 6)
    text.setRise(4)
    text.textOut("1")
    paper.canvas.drawText(text)
    assert paper.read().texts == ["Specifikationen gäller högst 500 1"]


@pytest.mark.parametrize("turns", [False, True])
@pytest.mark.parametrize(
    ("end", "start"),
    [
        ("The supplier shall deliver to the", "Central Warehouse."),
        ("Leverantören ska", "leverera varorna."),
        ("Webbplatsen ska följa WCAG", "2.1 AA."),
        ("Quotes are due by 5:00 p.m.", "EDT, Friday."),
    ],
)
def test_sentence_that_plainly_goes_on_is_joined_after_a_short_line(paper, end, start, turns):
    paper.line(DUTIES[0], y=778)
    paper.line(end, y=790)
    if turns:
        paper.turn()
    paper.line(start, y=42 if turns else 802)
    assert paper.read().texts[-1].endswith(f"{end} {start}")


@pytest.mark.parametrize(("start", "count"), [("7 år efter leverans.", 1), ("Kommunen ligger vid havet.", 2)])
def test_duty_without_a_full_stop_takes_a_figure_from_the_next_page_but_no_sentence(paper, start, count):
    paper.line("Underlaget ska sparas")
    paper.turn()
    paper.line(start)
    assert len(paper.read().texts) == count


def test_header_below_the_margin_is_dropped_from_two_pages(paper):
    for text in DUTIES[:2]:
        paper.line("Upphandling av städning", y=80)
        paper.text(text, y=120)
        paper.turn()
    assert paper.read().texts == DUTIES[:2]


@pytest.mark.parametrize("below", [False, True])
def test_same_duty_at_the_top_of_every_page_is_no_header(paper, below):
    for other in DUTIES[:3]:
        paper.line("Leverantören ska följa reglerna.", y=42)
        if below:
            paper.text(other, y=62)
        paper.turn()
    assert paper.read().texts.count("Leverantören ska följa reglerna.") == 3


def test_two_columns_of_short_sentences_are_read_one_after_the_other(paper):
    texts = [f"Leverantören ska sköta del {number}." for number in range(6)]
    for index, text in enumerate(texts):
        paper.line(text, x=72 + 250 * (index // 3), y=100 + 20 * (index % 3))
    assert paper.read().texts == texts


def test_heading_may_name_a_kind_of_requirement(paper):
    paper.line('3. ÖVRIGA ÖNSKEMÅL ("BÖR-KRAV")', font=BOLD)
    paper.prose(DUTIES, y=130)
    assert paper.read().blocks[0].heading == 1


@pytest.mark.parametrize(("count", "gaps"), [(6, 0), (20, 1)])
def test_a_few_icons_are_decoration_but_many_tiles_are_a_picture(paper, count, gaps):
    paper.prose(DUTIES)
    for index in range(count):
        paper.picture(Image.new("L", (8, 8), index), 72 + 80 * (index % 5), 400 + 80 * (index // 5), 80, 80)
    assert len(paper.read().gaps) == gaps
