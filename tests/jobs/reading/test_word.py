from zipfile import ZipFile

import pytest

from jobs.reading import read_paper
from schemas.papers import Form

USUAL = "http://schemas.openxmlformats.org/{}/2006/{}"
STRICT = "http://purl.oclc.org/ooxml/{}/{}"
COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"
STYLES = """
<w:style w:styleId="Rubrik1"><w:name w:val="Egen rubrik"/>
  <w:pPr><w:outlineLvl w:val="0"/><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Punkt"><w:basedOn w:val="Rubrik1"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr></w:style>
<w:style w:styleId="Innehll1"><w:name w:val="toc 1"/><w:rPr><w:b/></w:rPr></w:style>"""
LEVEL = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/>{}</w:lvl>'
NUMBERING = f"""
<w:abstractNum w:abstractNumId="1">{LEVEL.format(0, "decimal", "%1", "")}
  {LEVEL.format(1, "decimal", "%1.%2", '<w:pStyle w:val="Punkt"/>')}</w:abstractNum>
<w:abstractNum w:abstractNumId="2">{LEVEL.format(0, "lowerLetter", "%1)", "")}
  {LEVEL.format(1, "lowerRoman", "(%2)", "")}</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="2"/></w:num>
<w:num w:numId="3"><w:abstractNumId w:val="2"/>
  <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def p(content, style=None, listed=None):
    properties = f'<w:pStyle w:val="{style}"/>' if style else ""
    if listed:
        properties += '<w:numPr><w:numId w:val="{}"/><w:ilvl w:val="{}"/></w:numPr>'.format(*listed)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell if cell.startswith('<') else p(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


@pytest.fixture
def read(tmp_path):
    def read(*body, names=USUAL):
        def links(**targets):
            kinds = {names.format("officeDocument", f"relationships/{kind}"): to for kind, to in targets.items()}
            return "<R>" + "".join(f'<L Id="{to}" Type="{kind}" Target="{to}"/>' for kind, to in kinds.items()) + "</R>"

        parts = {
            "document": f"<w:body>{''.join(body)}</w:body>",
            "styles": STYLES,
            "numbering": NUMBERING,
            "footnotes": f'<w:footnote w:id="2">{p("Intyget ska vara nytt.")}</w:footnote>',
            "header": p("Sidhuvud"),
        }
        spaces = f'xmlns:w="{names.format("wordprocessingml", "main")}" xmlns:mc="{COMPATIBILITY}"'
        with ZipFile(tmp_path / "file", "w") as archive:
            archive.writestr("_rels/.rels", links(officeDocument="word/document.xml"))
            archive.writestr("word/_rels/document.xml.rels", links(**{name: f"{name}.xml" for name in parts}))
            for name, xml in parts.items():
                archive.writestr(f"word/{name}.xml", f"<w:{name} {spaces}>{xml}</w:{name}>")
        return read_paper(tmp_path / "file", "KRAV.DOC", tmp_path)

    return read


@pytest.mark.parametrize("names", [USUAL, STRICT])
def test_automatic_numbers_follow_styles_levels_and_restarts(read, names):
    paper = read(
        p("Drift 2", "Innehll1"),
        p("Drift", "Rubrik1"),
        p("Stöd ges dagligen. Ni ska:", "Punkt"),
        p("logga:", listed=(2, 0)),
        p("fel", listed=(2, 1)),
        p("larma", listed=(2, 0)),
        p("Pris", "Rubrik1"),
        p("Ange:", "Punkt"),
        p("timpris", listed=(3, 0)),
        names=names,
    )
    assert [clause.number for clause in paper.clauses] == ["1", "1.1", "1.1", "a)", "(i)", "b)", "2", "2.1", "a)"]
    assert [clause.lead_in for clause in paper.clauses[3:6]] == ["Ni ska:", "Ni ska: logga:", "Ni ska:"]
    assert paper.clauses[-1].section == ("2 Pris",)
    assert paper.text.startswith("1 Drift\n\n1.1 Stöd ges dagligen. Ni ska:\na) logga:\n(i) fel")


def test_headings_are_known_by_their_looks_but_a_duty_is_never_one(read):
    paper = read(
        p(run("Leverans", "<w:b/>")),
        p(run("Varan ska vara ny", "<w:b/>")),
        p("3.2 Sista dag"),
        p("2027-03-01"),
        p("Leverantören ska ha en försäkring.", "Rubrik1"),
    )
    assert [clause.form is Form.HEADING for clause in paper.clauses] == [True, False, True, False, False]
    assert (paper.clauses[3].section, paper.clauses[3].lead_in) == (("3.2 Sista dag",), "Sista dag")


def test_bold_lists_rows_and_statements_are_no_headings(read):
    def bold(text):
        return p(run(text, "<w:b/>"))

    rows = table(["1", bold("Loggning")], ["2", bold("Backup")])
    paper = read(p("Bifoga:"), bold("1. CV"), bold("2. Intyg"), rows, bold("Løsningen støtter SSO"), p("Slut."))
    assert [clause.form for clause in paper.clauses] == [Form.SENTENCE, Form.ITEM, Form.ITEM, *[Form.SENTENCE] * 4]


def test_rows_have_numbers_column_headings_and_the_sentence_above(read):
    paper = read(
        p("Följande ska uppfyllas:"),
        table(
            ["Nr", "Krav", "Svar"],
            ['<w:tcPr><w:gridSpan w:val="3"/></w:tcPr>' + p(run("Säkerhet", "<w:b/>"))],
            [p("", "Punkt"), table(["Inre", "tabell"]) + p("Kryptering"), "Ja"],
            ["<w:tcPr><w:vMerge/></w:tcPr><w:p/>", "Loggning", ""],
        ),
    )
    by_text = {clause.text: clause for clause in paper.clauses}
    for clause in (by_text["Kryptering"], by_text["Loggning"]):
        assert (clause.number, clause.cell.heading, clause.section) == ("1.1", "Krav", ("Säkerhet",))
        assert clause.lead_in == "Följande ska uppfyllas:"
    assert by_text["Inre"].cell.table != by_text["Loggning"].cell.table


def test_text_reads_as_accepted_with_controls_fields_boxes_and_notes(read):
    box = f"<w:pict><w:txbxContent>{p('Rutan gäller.')}</w:txbxContent></w:pict>"
    paper = read(
        p(run("Svar inom ") + f"<w:del>{run('tio')}</w:del><w:ins>{run('fem')}</w:ins>" + run(" dagar.")),
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Två stycken ')}</w:p>" + p("blir ett."),
        f"<w:sdt><w:sdtContent>{p('Senast i maj.')}</w:sdtContent></w:sdt>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{p('Välj datum')}</w:sdtContent></w:sdt>",
        p("<w:r><w:instrText>REF a</w:instrText></w:r>" + run("Se 4.") + '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        p("<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>" + run("Ja")),
        p(
            f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
        ),
    )
    assert [clause.text for clause in paper.clauses] == [
        *("Svar inom fem dagar.", "Två stycken blir ett.", "Senast i maj.", "Se 4.[1]", "Intyget ska vara nytt."),
        *("☒ Ja", "Rutan gäller."),
    ]


def test_pages_are_those_that_word_rendered_and_large_pictures_are_gaps(read):
    turned = "<w:r><w:lastRenderedPageBreak/></w:r>"
    picture = '<w:r><w:drawing><extent cx="{0}" cy="{0}"/><blip/></w:drawing></w:r>'
    paper = read(
        p(run("Ett.") + picture.format(600_000)),
        table([p(turned + run("Två.")), p(turned + run("Också två."))]),
        p(turned + run("Tre.") + picture.format(4_000_000)),
    )
    assert ([clause.page for clause in paper.clauses], paper.pages) == ([1, 2, 2, 3], 3)
    assert [gap.page for gap in paper.gaps] == [3]
    assert read(p("Ett.")).pages is None
