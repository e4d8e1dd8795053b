"""Sound inputs to start from: the samples, `seeds.toml`, and the files that must be built."""

import hashlib
import io
import json
import tomllib
from datetime import date
from pathlib import Path

import pypdfium2 as pdfium
import xlsxwriter
from reportlab.pdfgen.canvas import Canvas

from benchmarks.fuzzing.mutations import unzipped, zipped
from tests.matrices import Copy, matrix

SAMPLES = Path(__file__).parents[2] / "ops" / "samples"
WRITTEN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def written(*names: str) -> list[bytes]:
    return [seed.encode() for name in names for seed in WRITTEN[name]]


def samples(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(SAMPLES.glob(pattern))]


def event_lines() -> bytes:
    return b"\n".join([*written("manifests"), *(lines.partition(b"\n")[0] for lines in samples("*.jsonl"))])


def archive() -> bytes:
    inner = zipped({"tåg.json": written("riksdag")[0]})
    return zipped({"a/inner.zip": inner, "events.jsonl": b"\n".join(written("manifests"))})


def word() -> bytes:
    def links(**parts: str) -> bytes:
        listed = "".join(f'<L Id="{to}" Type="{kind}" Target="{to}"/>' for kind, to in parts.items())
        return f"<R>{listed}</R>".encode()

    parts = WRITTEN["word"]
    return zipped(
        {
            "_rels/.rels": links(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": links(**{name: f"{name}.xml" for name in parts}),
        }
        | {f"word/{name}.xml": f'<w:{name} xmlns:w="{WORD}">{xml}</w:{name}>'.encode() for name, xml in parts.items()}
    )


def excel() -> bytes:
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Krav")
        sheet.write_row(0, 0, ["Nr", "Krav", "Värde"], book.add_format({"bold": True}))
        looks = {"yyyy-mm-dd hh:mm": date(2027, 3, 1), '#,##0.00 "kr";[Red]-0': 1200.5, "0.0%": 0.25, "[h]:mm": 1.5}
        for row, (look, value) in enumerate(looks.items(), 1):
            sheet.write_row(row, 0, [f"7.{row}", "Bilen ska gå på el."])
            sheet.write(row, 2, value, book.add_format({"num_format": look}))
        sheet.merge_range("A6:B7", "Föraren ska ha:\n- körkort")
        sheet.write_formula("C6", "=C3*2", None, 2401)
        sheet.write_comment("B2", "Gäller från 2027.")
        sheet.insert_textbox("E2", "Priset ska anges.")
    return _without_looks(stream.getvalue())


def edited_matrix() -> bytes:
    copy = Copy.of(matrix()).write("R1", Status="klar", Owner="=A1", Answer=date(2027, 3, 1), Pris=0.5)
    return _without_looks(copy.append(Requirement="Bilen ska gå på el.").saved().getvalue())


def pdf() -> bytes:
    """Uncompressed, so that damage moves its words and rules about."""
    canvas = Canvas(stream := io.BytesIO(), pageCompression=0, invariant=1)
    lines = samples("tender/avtalsvillkor.txt")[0].decode().splitlines()
    for page in range(2):
        canvas.drawString(72, 810, f"Sida {page + 1} av 2")
        for number, line in enumerate(lines[page * 6 : page * 6 + 6]):
            canvas.drawString(72, 760 - 14 * number, line[:70])
        for row, cells in enumerate([("Nr", "Krav"), ("7.1", "Bilen ska gå på el."), ("7.2", "Föraren ska vila.")]):
            canvas.drawString(77, 586 - 20 * row, cells[0])
            canvas.drawString(205, 586 - 20 * row, cells[1])
        if not page:
            canvas.grid([72, 200, 500], [600, 580, 560, 540])
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def pages(count: int) -> bytes:
    with pdfium.PdfDocument(pdf()) as two, pdfium.PdfDocument.new() as many:
        many.import_pages(two, [number % 2 for number in range(count)])
        many.save(stream := io.BytesIO())
    return stream.getvalue()


def backup(**files: bytes) -> bytes:
    dump = b"PGDMP"
    manifest = {
        "format": 1,
        "kvarn_version": "1.0",
        "taken_at": "2027-01-01T00:00:00Z",
        "store": {"schema_version": "0001", "pgvector_schema": "public", "embedding_recipes": []},
        "settings": {},
        "unread_events": 0,
        "tables": {"documents": {"rows": 1, "digest": "0"}},
        "dump_bytes": len(dump),
        "dump_sha256": hashlib.sha256(dump).hexdigest(),
        "files": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    return zipped(files | {"manifest.json": json.dumps(manifest).encode()}, dump)


def _without_looks(book: bytes) -> bytes:
    """Parts that nothing reads would take most of the damage."""
    unread = ("theme", "docProps", "vmlDrawing")
    return zipped({name: part for name, part in unzipped(book).items() if not any(word in name for word in unread)})
