import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.cleaning.characters import storable
from jobs.reading import read_html, read_text
from jobs.reading.assembly import assemble
from jobs.reading.blocks import Block, Word
from jobs.reading.markers import split_marker
from schemas.errors import BadInputError
from schemas.papers import Box, Form

SIGNS = [*"\n\n\n\f\t|.:;•", "\r\n", " ", "  ", "# ", "**", "(a) ", "(b) ", "7.3 ", "1. ", "o ", "-3-", "---"]
WORDS = ["Leverantören ska svara", "INSURANCE", "och", "e\u0301"]
TAGS = ["<p>", "<li>", "<td>", "<tr>", "<table>", "</table>", "<h2>"]
FRAGMENTS = st.lists(st.sampled_from(SIGNS + WORDS + TAGS) | st.text(max_size=4), max_size=30).map("".join)


def texts(paper):
    return [" ".join(clause.text.split()) for clause in paper.clauses]


def clause(paper, beginning):
    return next(each for each in paper.clauses if each.text.startswith(beginning))


@given(FRAGMENTS)
def test_clauses_point_into_the_stored_text_in_order(text):
    assert read_text(text).text == storable(text).strip()
    for paper in (read_text(text), read_html(text)):
        ends = [offset for each in paper.clauses for offset in each.span]
        assert ends == sorted(ends)
        assert all(each.text == each.span.of(paper.text) == each.text.strip() != "" for each in paper.clauses)


@given(FRAGMENTS)
def test_no_duty_is_left_outside_the_clauses(text):
    paper = read_text(text)
    assert sum(each.text.count("ska svara") for each in paper.clauses) == paper.text.count("ska svara")


@pytest.mark.parametrize(
    ("text", "marker"),
    [
        *[(f"{marker} Krav", marker) for marker in ("7.3", "7.3.1.", "1.", "a)", "(iv)", "•", "-", "§ 4", "Article 5")],
        *[
            (text, None)
            for text in ("2.5 million", "1. januar", "12.03.2027 Frist", "1.5 MSEK", "t. ex. CV", "-5 C", "a)")
        ],
    ],
)
def test_markers_are_told_from_dates_and_amounts(text, marker):
    assert split_marker(text) == (marker, "Krav" if marker else text)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Tilbudet skal leveres iht. pkt. 7.3 Frister innen 1. mars, jf. Vedlegg 2.", "Det skal signeres."],
        ["Priset anges i bilaga A.", "Index får inte användas."],
        ["Vitet är 5 000 kr.", "Fakturan märks (t.ex. Ref. Nord) av säljaren.", "30 dagar gäller."],
        ["Acme Inc. (the Seller) shall comply with Sec. 4 of the U.S. Code.", "It shall pay."],
        ["Data ska lagras i lösningen.", "leverantören ska radera dem."],
        ["Quotes are due by 5 p.m. EDT on Friday.", "Pages meet WCAG 2.1 Level AA."],
        ["Seller shall (a) insure and (b) store the goods."],
    ],
)
def test_sentences_are_neither_merged_nor_cut(sentences):
    assert texts(read_text(" ".join(sentences))) == sentences


def test_contract_on_one_line_gets_its_headings_numbers_and_lists():
    paper = read_text(
        "12. RISK 12.3 Insurance. Seller shall hold: (a) fire cover; and (b) theft cover. Proof is due yearly. "
        "12.4 Seller shall keep: A. Stock in two places. B. Records of it."
    )
    theft = clause(paper, "theft")
    assert (theft.form, theft.number, theft.lead_in) == (Form.ITEM, "(b)", "Seller shall hold:")
    assert theft.section == ("12. RISK", "12.3 Insurance")
    assert (clause(paper, "Proof").form, clause(paper, "Proof").lead_in) == (Form.SENTENCE, None)
    assert (clause(paper, "Seller shall keep").number, clause(paper, "Records").section) == ("12.4", ("12. RISK",))
    assert clause(paper, "Records").lead_in == "Seller shall keep:"


def test_wrapped_lines_are_joined_and_headings_need_no_blank_line():
    sentences = [
        "The Supplier shall deliver every ordered part to the central store of the Northern District within thirty "
        "(30) days of the order, and bears the cost of all transport.",
        "Damaged parts are replaced at no cost to the Buyer and within the same time as above, if they ask for it.",
    ]
    for width in range(50, 90, 3):
        paper = read_text("4 DELIVERY\n" + textwrap.fill(" ".join(sentences), width) + "\n4.1 Price\nIt is fixed.")
        assert texts(paper) == ["DELIVERY", *sentences, "Price", "It is fixed."]
        assert paper.clauses[-1].section == ("4 DELIVERY", "4.1 Price")


def test_sentence_crosses_a_page_and_running_headers_are_no_clauses():
    bodies = ["Anbudet ska vara", "giltigt i maj. Sista dag:", "2027-03-01"]
    paper = read_text("\f".join(f"Exempelby, dnr 27/1\n\n{body}\n\nSida {n} (3)\n" for n, body in enumerate(bodies, 1)))
    first, _, date = paper.clauses
    assert (first.text[:7], first.text[-6:], first.page, paper.pages) == ("Anbudet", "i maj.", 1, 3)
    assert (date.text, date.page, date.lead_in) == ("2027-03-01", 3, "Sista dag:")


def test_lines_without_full_stops_stay_apart():
    lines = ["Konsulten ska:", "ha fem års erfarenhet av drift", "tala svenska", "Pris anges per timme"]
    paper = read_text("\n".join(lines))
    assert texts(paper) == lines
    assert paper.clauses[2].lead_in == "Konsulten ska:"


def test_markdown_has_headings_nested_lists_and_tables():
    paper = read_text(
        "# Krav\n## Drift\nLeverantören ska:\n- erbjuda:\n  - support\n- logga fel\n\nSe tabellen.\n\n"
        "| Nr | Skall-krav |\n|---|---|\n| 1.1 | Backup varje natt |"
    )
    assert clause(paper, "support").lead_in == "Leverantören ska: erbjuda:"
    assert clause(paper, "logga").lead_in == "Leverantören ska:"
    row = clause(paper, "Backup")
    assert (row.section, row.number, row.cell.heading) == (("Krav", "Drift"), "1.1", "Skall-krav")
    assert row.lead_in == "Se tabellen."


@pytest.mark.parametrize("text", ["Seller shall " + "pack the goods well; " * 300, "x" * 5000])
def test_very_long_sentence_is_cut_at_its_pauses(text):
    parts = texts(read_text(text))
    assert max(map(len, parts)) <= 1500
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert all(part.endswith((";", "x")) for part in parts)


def test_words_become_one_box_for_each_line_of_a_clause():
    places = [(0, 3, 1, 0, 90), (4, 8, 1, 20, 90), (9, 12, 2, 0, 700), (13, 16, 2, 20, 700), (17, 22, 2, 0, 680)]
    words = tuple(Word(start, end, Box(page, x, y, x + 15, y + 10)) for start, end, page, x, y in places)
    first, second = assemble(iter([Block("Pay now. Use the form.", page=1, words=words)])).clauses
    assert first.boxes == (Box(1, 0, 90, 35, 100),)
    assert (second.page, second.boxes) == (2, (Box(2, 0, 700, 35, 710), Box(2, 0, 680, 15, 690)))


def test_html_keeps_headings_lists_and_merged_cells():
    paper = read_html(
        "<nav>Hem</nav><h1>Krav</h1><script>x()</script><p><b>Drift</b></p><p>Ni ska:<ol type=a start=2><li><p>logga"
        "<li>larma</ol><table><tr><th>Nr<th>Krav<tr><td rowspan=2>4<td>Backup<br>Arkiv<tr><td>Radering</table>"
        "<img src=a.png width=600 height=400><img src=logo.png width=90 height=40>"
    )
    assert texts(paper) == ["Krav", "Drift", "Ni ska:", "logga", "larma", "Nr", "Krav", "Backup", "Arkiv", "Radering"]
    item, last = clause(paper, "larma"), paper.clauses[-1]
    assert (item.number, item.lead_in, item.section) == ("c", "Ni ska:", ("Krav", "Drift"))
    assert (last.number, last.cell.column, last.cell.heading, len(paper.gaps)) == ("4", 2, "Krav", 1)
    assert "b. logga\nc. larma" in paper.text


def test_exponent_in_html_does_not_become_a_range():
    assert texts(read_html("<p>Högst 10<sup>-6</sup> fel per m<sup>2</sup>.")) == ["Högst 10⁻⁶ fel per m²."]


def test_deep_html_is_read_and_endless_tables_are_refused():
    assert texts(read_html("<div>" * 5000 + "Ni ska svara.")) == ["Ni ska svara."]
    with pytest.raises(BadInputError, match="nested too deeply"):
        read_html("<table><tr><td>" * 100)


def test_version_on_the_next_line_is_no_paragraph_number():
    assert [clause.number for clause in read_text("Webbplatsen ska följa WCAG\n2.1 AA.").clauses] == [None]
    assert [clause.number for clause in read_text("2. WCAG\n2.1 Texten ska synas.").clauses] == ["2", "2.1"]


def test_filled_field_does_not_lead_in_to_the_table_below():
    clauses = read_text("Sista svarsdag: 2027-02-12\n\n| Nr | Krav |\n| 1 | Jour |").clauses
    assert (clauses[-1].text, clauses[-1].lead_in) == ("Jour", None)
