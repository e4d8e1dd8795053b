"""A pack through the real ledger and readers, with no Kafka or Ray."""

import hashlib
import zipfile

import pytest

from answers.matrix.making import make_matrix
from jobs.tenders import survey
from schemas.errors import BadInputError
from schemas.extraction import Extraction
from schemas.ledger import NO_RUN
from store import stale
from store.erasure import erase
from store.tallies import counts
from streams.sources.packs import store_pack, tidy_name
from tests.events import tender

INSURED = "The supplier shall hold insurance of 5 million dollars."
REPORTS = "The supplier shall report every month."
MEETS = "The supplier must attend two meetings a year."


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pack").mkdir()
    return tmp_path / "pack"


@pytest.fixture
def read(database, publish, folder):
    def read(files=None, paths=None, add=False):
        for name, text in (files or {}).items():
            (folder / name).unlink() if text is None else (folder / name).write_text(text)
        publish(
            [sent.event.to_bytes() for sent in store_pack(database, "2027/14", paths or [folder], add, lambda _: False)]
        )
        c = counts(database)
        assert c.accepted == c.done + c.failed
        return make_matrix(database, "2027/14")

    return read


def ids(matrix):
    return {requirement.text: requirement.id for requirement in matrix.requirements}


def test_identical_sentences_are_requirements_of_their_own_with_exact_offsets(read, database):
    matrix = read({"a.txt": "\n\n".join([REPORTS] * 6), "b.txt": REPORTS})
    assert len({requirement.id for requirement in matrix.requirements}) == 7
    assert [len(group) for group in matrix.synthesis.repeats] == [7]
    cited = "SELECT substr(d.text, start_offset + 1, end_offset - start_offset), r.text FROM api.requirements r"
    assert (
        database.execute(f"{cited} JOIN api.documents d ON d.id = document_id").fetchall() == [(REPORTS, REPORTS)] * 7
    )


def test_amendment_lists_what_changed_and_the_rest_keeps_its_ids(read):
    first = read({"a.txt": f"{INSURED}\n\n{REPORTS}", "b.txt": MEETS})
    raised, added = INSURED.replace("5", "9"), "Bids must be written in English."
    second = read({"a.txt": f"{added}\n\n{raised}"})
    assert first.changes == []
    changes = {(change.change, change.before, change.after) for change in second.changes}
    assert changes == {("added", None, added), ("changed", INSURED, raised), ("removed", REPORTS, None)}
    assert (ids(second)[raised], ids(second)[MEETS]) == (ids(first)[INSURED], ids(first)[MEETS])
    assert read().changes == second.changes


def test_renamed_file_keeps_its_ids_also_when_the_old_name_comes_back(read):
    first = read({"v1.txt": f"{INSURED}\n\n{REPORTS}"})
    renamed = read({"v1.txt": None, "v2.txt": f"{INSURED}\n\n{REPORTS}\n\n{MEETS}"})
    assert ids(renamed).items() > ids(first).items()
    assert [(change.change, change.after) for change in renamed.changes] == [("added", MEETS)]
    assert len({requirement.id for requirement in read({"v1.txt": INSURED}).requirements}) == 4


def test_added_file_joins_the_pack_and_otherwise_the_files_given_are_all_of_it(read, tmp_path):
    read({"a.txt": INSURED})
    (late := tmp_path / "late.txt").write_text(REPORTS)
    assert set(ids(read(paths=[late], add=True))) == {INSURED, REPORTS}
    assert set(ids(read())) == {INSURED}


def test_files_that_cannot_be_read_are_listed_and_the_rest_is_done(read, folder):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    with zipfile.ZipFile(inner := folder.parent / "inner.zip", "w") as archive:
        archive.writestr("../deep.txt", MEETS)
    with zipfile.ZipFile(folder / "annexes.zip", "w") as archive:
        archive.write(inner, "inner.zip")
        archive.writestr("cut.zip", "PK")
    matrix = read({"a.txt": INSURED, "empty.txt": ""})
    assert [r.file for r in matrix.requirements] == ["a.txt", "annexes.zip/inner.zip/deep.txt"]
    assert [unread.file for unread in matrix.unread] == ["annexes.zip/cut.zip", "broken.pdf", "empty.txt"]
    assert read({"broken.pdf": None, "empty.txt": None, "annexes.zip": None}).complete


def test_what_cannot_be_opened_now_keeps_its_earlier_version_and_says_so(read, folder, tmp_path):
    with zipfile.ZipFile(folder / "annexes.zip", "w") as archive:
        archive.writestr("b.txt", MEETS)
    first = read({"a.txt": INSURED})
    second = read({"a.txt": "", "annexes.zip": "PK", "c.txt": REPORTS})
    assert ids(second).items() > ids(first).items()
    assert [unread.file for unread in second.unread] == ["a.txt", "annexes.zip"]
    assert second.unread[0].reason == "it is empty (its earlier version is shown)"
    (cut := tmp_path / "pack.zip").write_text("PK")
    assert ids(read(paths=[cut])) == ids(second)


def test_pack_that_is_sent_in_part_is_not_complete(database, publish, folder):
    (folder / "a.txt").write_text(INSURED)
    (folder / "b.txt").write_text(REPORTS)
    publish([sent.event.to_bytes() for sent in store_pack(database, "cut", [folder], False, lambda _: False)[:-1]])
    assert [unread.file for unread in make_matrix(database, "cut").unread] == ["b.txt"]


def test_name_in_latin_1_is_not_taken_for_a_folder():
    assert tidy_name("Fr\udce5gor.txt".encode(errors="backslashreplace").decode()) == "Frågor.txt"


def test_empty_folder_does_not_empty_the_pack(read):
    read({"a.txt": INSURED})
    with pytest.raises(BadInputError, match="no files"):
        read({"a.txt": None})


def test_another_producers_manifest_says_what_is_missing_and_what_is_removed(database, publish, tmp_path):
    def manifest(*names):
        return {"kind": "tender", "source_id": "list", "pack": "bridge", "manifest": names}

    (path := tmp_path / "b.txt").write_text(REPORTS)
    reference = {"uri": path.as_uri(), "sha256": hashlib.sha256(REPORTS.encode()).hexdigest(), "name": "b.txt"}
    publish([tender(INSURED, "a.txt"), manifest("a.txt", "b.txt")])
    assert [unread.file for unread in make_matrix(database, "bridge").unread] == ["b.txt"]
    publish([tender(None, "b.txt") | {"file": reference}])
    assert "file_prefixes" in make_matrix(database, "bridge").unread[0].reason
    database.execute("UPDATE work SET state = 'waiting'")
    publish([manifest("b.txt")], file_prefixes=[str(tmp_path)])
    matrix = make_matrix(database, "bridge")
    assert (matrix.complete, set(ids(matrix))) == (True, {REPORTS})


def test_other_categories_make_a_file_stale_and_reading_it_again_keeps_its_ids(read, database, publish):
    first, own = read({"a.txt": INSURED}), Extraction(categories={"risk": "insurance", "other": "the rest"})
    assert not stale.find_stale(database, stale.surveys(survey.recipe(Extraction())))
    assert stale.queue_stale(database, stale.surveys(survey.recipe(own)), NO_RUN) == 1
    publish(tenders=own)
    (again,) = make_matrix(database, "2027/14").requirements
    assert (again.id, again.category) == (ids(first)[INSURED], "risk")


def test_erasing_a_pack_leaves_none_of_its_words(read, database):
    read({"a.txt": INSURED})
    read({"a.txt": REPORTS})
    assert erase(database, ["tender:2027%2F14/"])
    for table in ("documents", "files", "listings", "clauses", "issued", "amendments"):
        assert database.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,), table


def test_pack_without_a_manifest_is_erased_by_its_id_with_the_files_never_sent(database, publish, folder):
    (folder / "b.txt").write_text(REPORTS)
    store_pack(database, "bridge", [folder], False, lambda _: False)
    publish([tender(INSURED, "a.txt"), tender(MEETS, "c.txt") | {"pack": "bridges"}])
    assert erase(database, ["tender:bridge/", "tender:ferry/"]) == {"tender:bridge/"}
    assert database.execute("SELECT text FROM clauses").fetchall() == [(MEETS,)]
    assert database.execute("SELECT count(*) FROM files").fetchone() == (0,)
