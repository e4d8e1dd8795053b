"""The routes under /v1/packs. Uploads go to the real ledger and readers, and only the last test goes through Kafka."""

import io
import zipfile
from urllib.parse import quote

import httpx
import openpyxl
import pypdfium2
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from answers.matrix import making, originals
from answers.matrix.making import make_matrix
from answers.matrix.pictures import draw
from jobs.reading import Sandbox
from store import editions
from store.tokens import create_token
from streams.sources.packs import pack_events, store_files
from tests.eventually import eventually

INSURED = "The supplier shall hold insurance of 5 million dollars."
REPORTS = "The supplier shall report every month."
MEETS = "The supplier must attend two meetings a year."


class Pack:
    def __init__(self, http, name):
        self.http, self.name, self.path = http, name, f"/v1/packs/{quote(name, safe='')}"

    def get(self, ending, **params):
        return self.http.get(f"{self.path}/{ending}", params=params)

    def upload(self, files, ending="files", **params):
        parts = [("files", (name, content)) for name, content in files.items()]
        return self.http.post(f"{self.path}/{ending}", params=params, files=parts)

    def decide(self, **ruling):
        return self.http.post(f"{self.path}/decisions", json=ruling)

    def rows(self, **filters):
        return {row["text"]: row for row in self.get("requirements", **filters).json()["requirements"]}


@pytest.fixture(scope="module")
def http(site, publish):
    def hand_in(settings, connection, pack, events):
        publish([sent.event.to_bytes() for sent in events])

    with httpx.Client(base_url=site, trust_env=False, timeout=60) as http, pytest.MonkeyPatch.context() as patch:
        patch.setattr("serving.uploads.hand_in", hand_in)
        yield http


@pytest.fixture
def pack(http, request):
    pack = Pack(http, f"Städ 2027/{request.node.name}?#%/status")
    assert pack.upload({"a.txt": f"{INSURED}\n\n{REPORTS}"}).status_code == 202
    return pack


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def answered(workbook, text):
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    book.worksheets[0].cell(2, [cell.value for cell in book.worksheets[0][1]].index("Answer") + 1, text)
    book.save(content := io.BytesIO())
    return content.getvalue()


def printed(size=(595, 842)):
    canvas = Canvas(content := io.BytesIO(), size)
    canvas.drawString(70, 700, INSURED)
    canvas.save()
    return content.getvalue()


def test_upload_adds_unless_it_is_told_to_replace_and_names_are_no_paths(pack, http):
    assert pack.upload({"../../b.txt": MEETS, "more.zip": zipped({"/c.txt": ""})}).json()["files"] == ["b.txt", "c.txt"]
    assert set(pack.rows()) == {INSURED, REPORTS, MEETS}
    state = pack.get("status").json()
    assert (state["files"], state["reading"], state["awaited"], state["complete"]) == (3, 0, 0, False)
    assert state in http.get("/v1/packs").json()["packs"]
    assert pack.upload({"b.txt": MEETS}, replace=True).json()["removed"] == ["a.txt"]
    assert set(pack.rows()) == {MEETS}


def test_requirements_are_filtered_and_paged_and_joined_only_once(pack, monkeypatch):
    pack.decide(id=pack.rows()[REPORTS]["id"], status="Klar", owner="Åsa")
    monkeypatch.setattr(making, "synthesise", None)
    assert [*pack.rows(status="done")] == [*pack.rows(q="åsa MONTH")] == [*pack.rows(offset=1)] == [REPORTS]
    assert [*pack.rows(status="none")] == [*pack.rows(category="insurance")] == [*pack.rows(limit=1)] == [INSURED]
    assert pack.rows(strength="optional") == pack.rows(file="b.txt") == pack.rows(found_by="tables") == {}


def test_two_people_on_one_cell_lose_nothing_and_an_old_workbook_undoes_nothing(pack):
    id = pack.rows()[INSURED]["id"]
    pack.decide(id=id, answer="Perhaps.")
    old = pack.get("matrix.xlsx").content
    assert pack.decide(id=id, answer="Yes.", before={"answer": "Perhaps."}).json()["clashes"] == []
    assert pack.upload({"old.xlsx": old}, "workbook").json()["workbooks"][0]["report"]["changed"] == []
    assert "Yes." in pack.get("matrix.csv").text
    assert pack.decide(id=id, answer="No.", before={"answer": "Perhaps."}).json()["clashes"]
    pack.upload({"old.xlsx": answered(old, "Ask.")}, "workbook")
    assert pack.rows()[INSURED]["decision"]["answer"].splitlines()[::2] == ["Yes.", "No.", "Ask."]


def test_own_workbook_among_the_files_is_the_teams_edits_and_no_file_of_the_pack(pack, http):
    outputs = {
        "matrix.xlsx": answered(pack.get("matrix.xlsx").content, "Yes."),
        "m.csv": pack.get("matrix.csv").content,
    }
    received = pack.upload({"all.zip": zipped(outputs)}, replace=True).json()
    assert (received["files"], received["removed"], received["skipped"]) == ([], [], ["m.csv"])
    assert pack.rows()[INSURED]["decision"]["answer"] == "Yes."
    assert "is the matrix of the pack" in Pack(http, "other").upload(outputs | {"a.txt": MEETS}).json()["detail"]


def test_looking_and_deciding_in_a_half_sent_pack_spoil_neither_ids_nor_news(pack, database, publish):
    first = pack.rows()
    pack.decide(id=first[INSURED]["id"], answer="Yes.")
    raised = INSURED.replace("5", "9")
    given = store_files(database, pack.name, [("", iter([("b.txt", io.BytesIO(f"{raised}\n\n{REPORTS}".encode()))]))])
    manifest, *rest = [sent.event.to_bytes() for sent in pack_events(database, pack.name, given, add=False)]
    publish([manifest])
    assert pack.get("status").json()["awaited"] == 1
    assert pack.decide(own_text="Visit the site.").status_code == pack.get("matrix.xlsx").status_code == 200
    publish(rest)
    assert {text: row["id"] for text, row in pack.rows(outdated=True).items()} == {raised: first[INSURED]["id"]}
    assert [change["change"] for change in pack.get("matrix.json").json()["changes"]] == ["changed"]
    assert editions.changes(database, pack.name) == []
    assert [(change.id, change.after) for change in make_matrix(database, pack.name).changes] == [
        (first[INSURED]["id"], raised)
    ]


def test_pdf_is_drawn_and_highlighted_and_one_that_takes_too_long_harms_nothing(http, monkeypatch):
    pack = Pack(http, "printed")
    pack.upload({"å.pdf": printed(), "huge.pdf": printed((14_000, 14_000))})
    assert max(Image.open(io.BytesIO(pack.get("page.png", file="huge.pdf", page=1).content)).size) < 2000
    marked = pypdfium2.PdfDocument(pack.get("highlighted.pdf", file="å.pdf").content)
    assert pypdfium2.raw.FPDFPage_GetAnnotCount(marked[0]) == 1
    assert pack.get("page.png", file="å.pdf", page=2).status_code == 404
    monkeypatch.setattr(originals, "DRAWING", Sandbox(time_limit=0))
    assert "cannot be shown" in pack.get("page.png", file="å.pdf", page=1).json()["detail"]
    row = pack.rows(file="å.pdf")[INSURED]["id"]
    assert f'here">{INSURED}</mark>' in http.get("/tenders/printed", params={"row": row}).text


@pytest.mark.parametrize("rotation", [0, 90])
def test_boxes_land_on_their_words_in_a_cropped_and_turned_page(tmp_path, rotation):
    document = pypdfium2.PdfDocument(printed())
    document[0].set_cropbox(50, 400, 500, 800)
    document[0].set_rotation(rotation)
    document.save(tmp_path / "turned.pdf")
    picture = draw(tmp_path / "turned.pdf", 1)
    left, top, right, bottom = Image.open(io.BytesIO(picture.png)).convert("L").point(lambda v: v < 128).getbbox()
    a, b, c, d, e, f = picture.matrix
    assert left < a * 100 + c * 704 + e < right
    assert top < b * 100 + d * 704 + f < bottom


def test_bad_requests_name_the_field(pack, http):
    id = pack.rows()[INSURED]["id"]
    for field, response in [
        ("id", pack.decide(id="r0", answer="Yes.")),
        ("own_text", pack.decide(id=id, own_text="Other words.")),
        ("own_text", pack.decide(answer="To nothing.")),
        ("answer", pack.decide(id=id, answer="\0")),
        ("file", pack.get("highlighted.pdf", file="a.txt")),
        ("files", http.post(f"{pack.path}/files", json={})),
        ("files", pack.upload({".DS_Store": "x"}, replace=True)),
        ("a.xlsx", pack.upload({"a.xlsx": "x"}, "workbook")),
        ("pack", Pack(http, "\0").get("status")),
        ("pack", Pack(http, "absent").get("requirements")),
    ]:
        assert response.is_client_error
        assert field in response.text


def test_a_grant_is_held_to_its_scope_and_kinds(pack, http, database):
    def bearing(name, *limits):
        return {"Authorization": f"Bearer {create_token(database, name, *limits)[1]}"}

    reader, stranger = bearing("reader", ["read"]), bearing("stranger", ["read", "write"], ["speech"])
    page = pack.path.replace("/v1/packs", "/tenders")
    endings = ["status", "requirements", "matrix.xlsx", "matrix.csv", "matrix.json", "highlighted.pdf", "page.png"]
    for path in ["/v1/packs", "/tenders", page, *(f"{pack.path}/{ending}" for ending in endings)]:
        assert http.get(path, headers=stranger).status_code == 403
    for path in ["/tenders", f"{page}/decisions", *(f"{pack.path}/{to}" for to in ("files", "workbook", "decisions"))]:
        assert http.post(path, headers=reader).status_code == 403
    for path in ["/tenders", page, f"{page}?view=files"]:
        assert 'action="/tenders' in http.get(path).text
        assert 'method="post" action="/tenders' not in http.get(path, headers=reader).raise_for_status().text


def test_upload_goes_through_kafka_and_ray(stack):
    address = stack.json("status")["services"]["http"]["address"]
    with httpx.Client(base_url=address, trust_env=False, timeout=100) as http:
        pack = Pack(http, "uploaded/å")
        assert pack.upload({"pack.zip": zipped({"a.txt": INSURED})}).status_code == 202
        eventually(lambda: pack.get("status").json()["complete"])
        assert set(pack.rows()) == {INSURED}
