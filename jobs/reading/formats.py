"""Which reader a file needs. Its content decides, and its name only tells a table from other text."""

import csv
import json
import re
import zlib
from pathlib import Path, PurePath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import olefile
from lxml import etree

from jobs.reading import excel, libreoffice, pdf, word
from jobs.reading.assembly import assemble
from jobs.reading.limits import refuse_above
from jobs.reading.package import Package
from jobs.reading.plain import read_text
from jobs.reading.sheets import read_csv
from jobs.reading.web import read_html
from schemas.encoding import as_text
from schemas.errors import BadInputError
from schemas.papers import MAX_FILE_BYTES, Paper

HEAD_BYTES = 4096
PDF = re.compile(rb"(?:^|[\r\n\0\xbf ])%PDF-\d\.\d")
PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF87a", b"GIF89a")
HTML = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|!--|(?:html|head|body|meta|div|p|h\d|table|[ou]l)\b)", re.I
)
BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
NOT_PROSE = re.compile(r"\s*+(?:<\?xml|MIME-Version:|%!PS)", re.IGNORECASE)
OPEN_FORMATS = {
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
}
NEVER_TEXT = {".pdf", ".docx", ".xlsx"}
PACKING = (ZIP_STORED, ZIP_DEFLATED)  # all that the formats allow. The other methods inflate without a bound
DAMAGE = (
    ArithmeticError,
    BadZipFile,
    zlib.error,
    EOFError,
    etree.XMLSyntaxError,
    LookupError,
    ValueError,
    NotImplementedError,
    RecursionError,
)
FIB_FLAGS, FIB_ENCRYPTED = 11, 1

ENCRYPTED = "the file is encrypted: save a copy without its password"
UNSUPPORTED = "the format is not supported: save the file as PDF, DOCX, XLSX, HTML or text"
DAMAGED = "the file is damaged: fetch it again, or open it and save a new copy"


def read_file(path: Path, name: str, cache: Path) -> Paper:
    refuse_above(MAX_FILE_BYTES, path.stat().st_size, "bytes")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    paper = _read_by_content(path, head, PurePath(name).suffix.lower(), cache)
    if not paper.text and not paper.gaps:
        raise BadInputError("the file is empty: fetch it again, or leave it out")
    return paper


def _read_by_content(path: Path, head: bytes, suffix: str, cache: Path) -> Paper:
    if head.startswith(b"PK\x03\x04"):
        return _read_package(path)
    if head.startswith(olefile.MAGIC):
        return _read_converted(path, _compound_kind(path))
    if head.startswith(b"{\\rtf"):
        return _read_converted(path, "rtf")
    if head.startswith(PICTURES):
        raise BadInputError("the file is a picture: save it as a PDF, whose scanned pages are read")
    if PDF.search(head[: 1024 if suffix == ".pdf" else 16]):
        return assemble(pdf.read(path, cache))
    return _read_characters(path.read_bytes(), suffix)


def _read_package(path: Path) -> Paper:
    try:
        with ZipFile(path) as archive:
            if any(entry.flag_bits & 1 for entry in archive.infolist()):
                raise BadInputError(ENCRYPTED)
            if any(entry.header_offset < 0 or entry.compress_type not in PACKING for entry in archive.infolist()):
                raise BadInputError(DAMAGED)
            package = Package(archive)
            part = "".join(package.linked("", "officeDocument")[:1])
            if part.startswith("word/"):
                return assemble(word.read(package, part))
            if part.startswith("xl/") and part.endswith(".xml"):
                return assemble(excel.read(package, part))
            kind = "xlsb" if part.startswith("xl/") else _open_kind(package)
    except DAMAGE as error:
        raise BadInputError(DAMAGED) from error
    return _read_converted(path, kind)


def _open_kind(package: Package) -> str:
    kind = OPEN_FORMATS.get(package.read("mimetype").removesuffix(b"-template")) if "mimetype" in package else None
    if not kind:
        raise BadInputError(UNSUPPORTED)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise BadInputError(ENCRYPTED)
    return kind


def _compound_kind(path: Path) -> str:
    """Office's old container, which also wraps a new file that has a password."""
    try:
        with olefile.OleFileIO(str(path)) as container:
            is_word = container.exists("WordDocument")
            is_locked = is_word and container.openstream("WordDocument").read(FIB_FLAGS + 1)[FIB_FLAGS] & FIB_ENCRYPTED
            if is_locked or container.exists("EncryptedPackage"):
                raise BadInputError(ENCRYPTED)
            if not (is_word or container.exists("Workbook") or container.exists("Book")):
                raise BadInputError(UNSUPPORTED)
    except (OSError, *DAMAGE) as error:
        raise BadInputError(DAMAGED) from error
    return "doc" if is_word else "xls"


def _read_converted(path: Path, kind: str) -> Paper:
    with libreoffice.converted(path, kind) as result:
        return _read_package(result)


def _read_characters(raw: bytes, suffix: str) -> Paper:
    sample = raw[:HEAD_BYTES].decode(json.detect_encoding(raw), "replace")
    if len(BINARY.findall(sample)) > len(sample) // 50 + 1:
        raise BadInputError(DAMAGED if suffix in NEVER_TEXT else UNSUPPORTED)
    try:
        text = as_text(raw)
    except BadInputError as error:
        raise BadInputError(f"the file {error}") from None
    if HTML.match(text) or (suffix in (".html", ".htm", ".xhtml") and "</" in text):
        return read_html(text)
    if NOT_PROSE.match(text):
        raise BadInputError(UNSUPPORTED)
    try:
        return assemble(read_csv(text)) if suffix in (".csv", ".tsv") else read_text(text)
    except csv.Error as error:
        raise BadInputError(f"the file is not valid CSV ({error}): save it as XLSX") from None
