"""`kvarn tender` with the built-in readers, on a pack of 300 pages and one of 3,000.

    python -m benchmarks.tender_speed FOLDER [PAGES...]

The pages are typeset from the paragraphs of the PDFs under FOLDER, as densely as those are. Each paragraph's words are
varied, so that no vector is reused. A pack has files of 50 pages.
"""

import itertools
import random
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

from benchmarks.harness import scratch_stack
from jobs.embedding.embedder import Embedder
from jobs.reading import read_paper
from schemas.settings import Settings
from store.database import connect

PAGES_IN_A_FILE = 50
STYLE = ParagraphStyle("body", fontSize=8, leading=10, spaceAfter=4)
LONGEST_PAGE = 60  # paragraphs, so that a page of short cells stays one page


def real_pages(folder: Path) -> list[list[list[str]]]:
    """Each page as paragraphs of clauses."""
    pages = []
    for path in sorted(folder.rglob("*.pdf")):
        for _, page in itertools.groupby(read_paper(path, path.name, Settings().cache).clauses, lambda c: c.page):
            paragraphs = itertools.groupby(page, lambda clause: clause.paragraph)
            pages.append([[clause.text for clause in clauses] for _, clauses in paragraphs][:LONGEST_PAGE])
    return pages


def varied(pages: list[list[list[str]]], chance: random.Random) -> Iterator[list[str]]:
    """In each round, every clause of some length has one word exchanged for another of the pack's."""
    words = sorted({word for page in pages for clauses in page for text in clauses for word in text.split()})
    words = [word for word in words if word.isalpha() and word.islower()]

    def vary(text: str) -> str:
        own = text.split()
        if len(own) > 3:
            own[chance.randrange(1, len(own) - 1)] = chance.choice(words)
        return " ".join(own)

    for page in itertools.cycle(pages):
        yield [" ".join(map(vary, clauses)) for clauses in page]


def typeset(folder: Path, pages: Iterator[list[str]], count: int) -> Path:
    folder.mkdir()
    for number in range(count // PAGES_IN_A_FILE):
        flow = []
        for page in itertools.islice(pages, PAGES_IN_A_FILE):
            flow += [*(Paragraph(escape(text), STYLE) for text in page), PageBreak()]
        SimpleDocTemplate(str(folder / f"{number}.pdf"), topMargin=30, bottomMargin=30).build(flow)
    return folder


def main(folder: str, *sizes: str) -> None:
    pages = varied(real_pages(Path(folder)), random.Random(0))
    with scratch_stack() as stack:
        for size in map(int, sizes or (300, 3000)):
            pack = typeset(stack.folder / str(size), pages, size)
            command = ("tender", pack, "--pack", size, "--xlsx", stack.folder / f"{size}.xlsx")
            done, peaks = threading.Event(), []

            def watch(done: threading.Event = done, peaks: list[float] = peaks) -> None:
                while not done.wait(5):
                    peaks.append(stack.memory())

            threading.Thread(target=watch, daemon=True).start()
            seconds = stack.seconds(*command)
            done.set()
            print(f"{size:,} pages: {seconds:.1f} s, stack at most {max(peaks, default=0):.2f} GiB", flush=True)
            print(f"  again, unchanged: {stack.seconds(*command):.1f} s", flush=True)
            bare(stack.json("status")["services"]["postgres"]["address"], size, seconds)


def bare(url: str, pack: int, seconds: float) -> None:
    """The embedder alone, on up to 6,000 of the pack's passages."""
    with connect(url) as connection:
        query = "SELECT DISTINCT text FROM api.passages WHERE starts_with(document_id, %s)"
        texts = [text for (text,) in connection.execute(query, [f"tender:{pack}/"])]
    embedder = Embedder(Settings().embedding, Settings().cache, 2)
    passages = [embedder.tokenizer.encode(text) for text in texts]
    sample, started = random.Random(0).sample(passages, min(6000, len(passages))), time.perf_counter()
    embedder.embed(sample)
    alone = (time.perf_counter() - started) * len(passages) / len(sample)
    print(
        f"  {len(texts):,} passages, {sum(map(len, passages)):,} tokens; the embedder alone takes {alone / seconds:.0%}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
