from types import SimpleNamespace

from schemas.events import Event, Rejection, Sourced
from streams.sources import files


def test_an_invalid_event_from_a_format_rejects_its_file_alone(tmp_path, monkeypatch):
    def read(origin, stream):
        yield Sourced(origin, Event(kind="article", source_id=stream.read().decode(), text="Ett."))

    monkeypatch.setattr(files, "FORMATS", [SimpleNamespace(recognises=lambda *_: True, read=read)])
    (tmp_path / "a").write_text(" ")
    (tmp_path / "b").write_text("b")
    bad, good = files.read_paths([tmp_path])
    assert isinstance(bad, Rejection)
    assert (bad.reason.partition(":")[0], bad.raw, good.event.source_id) == ("source_id", b" ", "b")
