"""PDF, read from where its words stand and not from the order in which the file stores them.

`pages` gives each page's words, from `text_layer` or by OCR (`scans`). `document` then drops the `furniture`, and has
`layout` order the rest, `joins` mend it across pages, and `outline` find its headings and lists.
"""

from importlib.metadata import version
from pathlib import Path

from jobs.reading.blocks import Content
from schemas.results import fingerprint

RECIPE = fingerprint("pdf", 1, version("pypdfium2"))


def read(path: Path, cache: Path) -> Content:
    """`cache` is where Tesseract is kept. Raises BadInputError for a file that cannot be opened."""
    from jobs.reading.pdf.document import content  # pdfium is loaded only by the process that reads

    return content(path, cache)
