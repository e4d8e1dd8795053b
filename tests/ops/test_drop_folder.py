"""The drop folder against real Kafka, with the test's own clock."""

import io
import sys
import uuid
import zipfile

import pytest

from ops.drop_folder import PATIENCE, DropFolder
from schemas.errors import BadInputError, UnavailableError
from schemas.settings import Settings
from store import listings
from store.database import connect
from tests.in_process import services

TEXT = "The supplier shall paint the bridge."


@pytest.fixture(scope="module")
def settings(stack):
    running = services(stack)
    kafka = running["kafka"]["client"]
    addresses = {"database_url": running["postgres"]["address"], "kafka_bootstrap": kafka.pop("bootstrap.servers")}
    return Settings(kafka=kafka, drop_quiet_seconds=1, **addresses)


@pytest.fixture
def pack(tmp_path):
    (folder := tmp_path / f"drop {uuid.uuid4().hex[:8]}").mkdir()
    return folder


@pytest.fixture
def look(settings, pack):
    """Goes through the folder at each of these times, and gives the pack's files."""
    folder = DropFolder(settings, pack.parent)
    with connect(settings.database_url) as connection:

        def look(*times):
            look.problems = [problem for now in times for problem in folder.go_through(connection, now)]
            return [line.name for line in listings.listed(connection, pack.name)]

        yield look


def test_pack_is_sent_when_it_has_stopped_changing_and_later_files_join_it(look, pack):
    (pack / "a.txt").write_text(TEXT[:10])
    assert look(0) == []
    (pack / "a.txt").write_text(TEXT)
    assert look(5) == []
    assert look(6) == ["a.txt"]
    (pack / "a.txt").rename(pack / "b.txt")
    assert look(7, 8) == ["a.txt", "b.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_file_that_is_open_for_writing_waits_however_long_its_writer_pauses(look, pack):
    with (pack / "a.txt").open("w") as file:
        print(TEXT, file=file, flush=True)
        assert look(0, 10 * PATIENCE) == []
    assert look(10 * PATIENCE) == ["a.txt"]


@pytest.mark.parametrize("name", ["a.zip", "a.pdf", "a.pdf.crdownload"])
def test_file_without_its_end_waits_until_it_must_be_damaged(look, pack, name):
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", TEXT)
    (pack / name).write_bytes(whole.getvalue()[:40] if name == "a.zip" else b"%PDF-1.7\n1 0 obj")
    assert look(0, PATIENCE - 1) == []
    if name == "a.zip":
        assert look(PATIENCE) == [name]


def test_link_to_a_file_elsewhere_is_not_followed(look, pack, tmp_path_factory):
    (private := tmp_path_factory.mktemp("private") / "diary.txt").write_text(TEXT)
    (pack / "a.txt").symlink_to(private)
    assert look(0, 5) == []
    assert "a.txt is a link" in look.problems[0]


def test_refused_pack_is_not_read_again_until_it_changes(look, pack, monkeypatch):
    reads = []

    def refuse(*arguments):
        reads.append(arguments)
        raise BadInputError("too many files")

    monkeypatch.setattr("ops.tender.store_pack", refuse)
    (pack / "a.txt").write_text(TEXT)
    look(0, 1, 2)
    assert (look.problems, len(reads)) == ([f"{pack.name} is not sent: too many files"] * 2, 1)
    (pack / "b.txt").write_text(TEXT)
    look(3, 4)
    assert len(reads) == 2


def test_position_moves_only_once_kafka_has_the_pack_and_then_outlasts_a_restart(look, pack, settings, monkeypatch):
    monkeypatch.setattr("ops.ingest.check_kafka", lambda _: None)  # the topics go away after the check
    (pack / "a.txt").write_text(TEXT)
    at_once = {"topic.metadata.propagation.max.ms": 0}
    away = settings.replacing({"topic_prefix": "missing", "kafka": settings.kafka | at_once})
    with connect(settings.database_url) as connection:
        folder = DropFolder(away, pack.parent)
        folder.go_through(connection, 0)
        with pytest.raises(UnavailableError):
            folder.go_through(connection, 1)
        assert look(0, 1) == ["a.txt"]
        restarted = DropFolder(away, pack.parent)
        assert restarted.go_through(connection, 0) == restarted.go_through(connection, 1) == []
