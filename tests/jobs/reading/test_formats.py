import json
import shutil
import struct
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from threading import Thread
from zipfile import ZipFile

import pytest

from jobs.reading import libreoffice, package, read_paper
from schemas.errors import BadInputError
from schemas.papers import MAX_FILE_BYTES

ODT = "application/vnd.oasis.opendocument.text"
OASIS = "urn:oasis:names:tc:opendocument:xmlns"
END, FREE = -2, -1


def zipped(entries):
    with ZipFile(raw := BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return raw.getvalue()


def compound(stream):
    """Office's old container, with one empty stream."""

    def entry(name, kind, child):
        raw = name.encode("utf-16-le")
        return struct.pack("<64sHBB3i36xi8x", raw, len(raw) + 2, kind, 1, FREE, FREE, child, END)

    header = struct.pack("<16x5H6x9i", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, END, 0, END, 0)
    tables = struct.pack("<109i128i", 0, *[FREE] * 108, -3, END, *[FREE] * 126)
    directory = entry("Root Entry", 5, 1) + entry(stream, 2, FREE) + bytes(256)
    return bytes.fromhex("d0cf11e0a1b11ae1") + header + tables + directory


@pytest.fixture
def read(tmp_path):
    def read(raw, name="bilaga.docx"):
        (tmp_path / "file").write_bytes(raw)
        return read_paper(tmp_path / "file", name, tmp_path)

    return read


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (zipped({"a": "b" * 99})[:60], "damaged"),
        (bytes(range(1, 256)) * 9, "damaged"),
        (b"%PDF-1.7\nbroken", "damaged"),
        (compound("EncryptedPackage"), "encrypted"),
        (zipped({"mimetype": ODT, "META-INF/manifest.xml": "<encryption-data/>"}), "encrypted"),
        (compound("PowerPoint Document"), "not supported"),
        (zipped({"ppt/presentation.xml": ""}), "not supported"),
        (b"\x89PNG\r\n", "picture"),
        ("Tjänsten är öppen ".encode() + b"\xff", "not valid UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_file_is_refused_with_its_name_and_cause(read, raw, cause):
    with pytest.raises(BadInputError, match=cause):
        read(raw)


def test_oversized_files_are_refused(read, tmp_path, monkeypatch):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(BadInputError, match="too large"):
        read_paper(tmp_path / "large", "large.txt", tmp_path)
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(BadInputError, match="when unpacked"):
        read(zipped({"word/document.xml": " " * 11}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_content_decides_the_format_in_any_encoding(read, encoding):
    sentence = "Leverantören ska svara på frågor från beställaren."
    assert read(f"<html><p>{sentence}".encode(encoding), "krav.doc").text == sentence
    assert read(sentence.encode(encoding), "KRAV").text == sentence


def test_old_format_without_libreoffice_says_what_to_do(read, monkeypatch):
    monkeypatch.setattr(libreoffice, "PROGRAMS", ())
    with pytest.raises(BadInputError, match="needs LibreOffice: install it"):
        read(compound("Workbook"))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_converts_without_following_links(read, tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)

    (tmp_path / "private.txt").write_text("Hemligt")
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        spaces = " ".join(f'xmlns:{name}="{OASIS}:{name}:1.0"' for name in ("office", "text"))
        content = f"""<office:document-content {spaces} xmlns:draw="{OASIS}:drawing:1.0"
            xmlns:xlink="http://www.w3.org/1999/xlink"><office:body><office:text><text:p>Ni ska svara.<draw:frame>
            <draw:image xlink:href="http://127.0.0.1:{server.server_port}/a.png"/></draw:frame></text:p>
            <text:section text:name="a"><text:section-source xlink:href="{(tmp_path / "private.txt").as_uri()}"/>
            <text:p/></text:section></office:text></office:body></office:document-content>"""
        manifest = f"""<m:manifest xmlns:m="{OASIS}:manifest:1.0"><m:file-entry m:full-path="/" m:media-type="{ODT}"/>
            <m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>"""
        paper = read(zipped({"mimetype": ODT, "content.xml": content, "META-INF/manifest.xml": manifest}))
        server.shutdown()
    assert (paper.text, asked) == ("Ni ska svara.", [])


def test_importing_the_recipe_loads_no_reader():
    script = "import sys, jobs.reading; sys.exit(bool({'lxml', 'pypdfium2', 'olefile'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("pack", ["no-indigo", "no-eksfin", "no-sykehusinnkjop"])
def test_buyers_requirement_rows_are_made_of_whole_clauses(real_data, tmp_path, pack):
    rows = [json.loads(line) for line in (real_data / f"tenders/gold/{pack}.jsonl").read_text().splitlines()]
    name = rows[0]["file"]
    letters = {}
    for clause in read_paper(real_data / "tenders/packs" / pack / name, name, tmp_path).clauses:
        letters[clause.cell] = letters.get(clause.cell, "") + "".join(filter(str.isalpha, clause.text))
    whole = sum("".join(filter(str.isalpha, row["text"])) in letters.values() for row in rows)
    assert whole >= 0.97 * len(rows)
