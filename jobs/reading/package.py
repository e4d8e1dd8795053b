"""The zip of XML parts that Word and Excel save."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from jobs.reading.limits import MAX_UNPACKED_BYTES, refuse_above

Element = etree._Element
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
STRICT = b"http://purl.oclc.org/ooxml/"
STRICT_NAMES = (b"wordprocessingml", b"spreadsheetml", b"drawingml", b"officeDocument")
EMU_PER_POINT = 12700
LOGO_AREA = 200 * 110  # square points, about 7 by 4 cm
LOGO_SIDE = 75  # a banner is lower than this, however wide


class Link(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, archive: ZipFile) -> None:
        refuse_above(MAX_UNPACKED_BYTES, sum(entry.file_size for entry in archive.infolist()), "bytes when unpacked")
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._names

    def links(self, part: str) -> dict[str, Link]:
        """The parts that this one refers to, by id. The package's own are those of the part ""."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.get("Id", ""): Link(
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in (self.tree(listing) if listing in self else ())
            if link.get("TargetMode") != "External"
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind == kind and link.part in self]

    def linked_tree(self, part: str, kind: str) -> Element:
        """An empty element where the file has no such part."""
        return next(map(self.tree, self.linked(part, kind)), etree.Element("none"))

    def tree(self, part: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(part), parser)

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """Each such element once it is complete. Clear it to keep memory flat."""
        return (element for _, element in etree.iterparse(BytesIO(self.read(part)), tag=tags, resolve_entities=False))

    def read(self, part: str) -> bytes:
        """Strict files differ from the usual ones in their namespaces."""
        raw = self._archive.read(self._names[part.lower()])
        if STRICT in raw[:4096]:
            for name in STRICT_NAMES:
                raw = raw.replace(STRICT + name + b"/", b"http://schemas.openxmlformats.org/" + name + b"/2006/")
        return raw


def is_sizeable(width: float, height: float) -> bool:
    """Whether a picture of so many points can hold more than a logo."""
    return width * height > LOGO_AREA and min(width, height) > LOGO_SIDE


def drawn_text(drawing: Element) -> str:
    """The lines of a shape or a diagram."""
    lines = drawing.iter(f"{DRAWING}p")
    return "\n".join("".join(run.text or "\n" for run in line.iter(f"{DRAWING}t", f"{DRAWING}br")) for line in lines)
