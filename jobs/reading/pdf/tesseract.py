"""Runs Tesseract, which is fetched when the first scanned page needs it."""

import logging
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from jobs.cleaning.characters import one_line
from jobs.programs.program import Program
from jobs.reading.pdf.bitmaps import Scan
from jobs.reading.pdf.leaves import Area
from schemas.errors import BadInputError, SetupError

log = logging.getLogger(__name__)

TESSERACT = Program("Tesseract", "tesseract-5", 190_000_000, ("tesseract 5.*",))
LANGUAGES = {"sv": "swe", "no": "nor", "da": "dan", "fi": "fin", "en": "eng", "de": "deu", "fr": "fra"}
SECONDS = 60


class Recognised(NamedTuple):
    """Lengths are pixels. `baseline` and `size` are those of the word's line."""

    text: str
    area: Area
    baseline: float
    size: float
    confidence: float


class Tesseract:
    def __init__(self, cache: Path) -> None:
        if not TESSERACT.is_installed(cache):
            from jobs.programs.install import fetch_from_conda, install_once

            install_once(TESSERACT, cache, lambda: fetch_from_conda(TESSERACT, cache), log.info)
        self.prefix = TESSERACT.prefix(cache)

    def words(self, scan: Scan, language: str) -> list[Recognised]:
        done = self._run(scan, "-l", LANGUAGES[language], "--psm", "3", "-c", "tessedit_create_hocr=1")
        if done.returncode:
            raise SetupError(f"Tesseract failed: {one_line(done.stderr.decode(errors='replace'))[-200:]}")
        page = etree.fromstring(done.stdout, etree.XMLParser(recover=True))
        return [word for word in _words(page) if word.text]

    def quarter_turns(self, scan: Scan) -> int:
        """How far clockwise the picture must be turned. With too few letters to tell, not at all."""
        found = re.search(rb"Rotate: (\d+)", self._run(scan, "-l", "osd", "--psm", "0").stdout)
        return int(found[1]) // 90 if found else 0

    def _run(self, scan: Scan, *options: str) -> subprocess.CompletedProcess[bytes]:
        picture = b"P5 %d %d 255\n" % scan.bitmap.shape[::-1] + scan.bitmap.tobytes()
        command = [str(self.prefix / "bin" / "tesseract"), "-", "-", "--dpi", str(scan.dpi), *options]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1", "TESSDATA_PREFIX": str(self.prefix / "share" / "tessdata")}
        try:
            return subprocess.run(command, input=picture, env=environment, capture_output=True, timeout=SECONDS)
        except subprocess.TimeoutExpired as error:
            raise BadInputError(f"OCR took over {SECONDS} s") from error
        except OSError as error:
            raise SetupError(f"Tesseract does not start: {error}. Delete {self.prefix}, and try again") from error


def _words(page: etree._Element) -> Iterator[Recognised]:
    for word in page.iterfind(".//*[@class='ocrx_word']"):
        own, line = _facts(word), _facts(next(word.iterancestors()))
        area = Area(*own["bbox"])
        baseline = line["bbox"][3] + line.get("baseline", [0, 0])[1]
        size = line.get("x_size", [area.height])[0]
        yield Recognised(one_line("".join(map(str, word.itertext()))), area, baseline, size, own["x_wconf"][0])


def _facts(element: etree._Element) -> dict[str, list[float]]:
    """hOCR gives them as in "bbox 10 20 90 40; x_wconf 96"."""
    facts = (fact.split() for fact in element.get("title", "").split(";"))
    return {name: [float(value) for value in values] for name, *values in facts}
