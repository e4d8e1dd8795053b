"""How many of the labelled requirements the built-in readers find, and how much else.

    python -m benchmarks.tender_quality FOLDER [PACK…]

FOLDER has packs/PACK/, gold/PACK.jsonl and gold/PACK.scope.json. Any other rows are scored by `Labels(…).score(rows)`.
Texts are compared by their place in the file, counted in letters and digits, so identical sentences stay apart.
"""

import asyncio
import json
import sys
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2

from jobs.cleaning.language import language_of
from jobs.embedding.batching import Floats
from jobs.embedding.embedder import Embedder
from jobs.reading import read_paper
from jobs.tenders.builtin import BuiltinReaders
from jobs.tenders.file_types import classify
from jobs.tenders.windows import Window
from schemas.settings import Settings

LONGEST_ROW = 1500
SHORTEST_PIECE = 10
FEWEST_WORDS_EMBEDDED = 4

Embed = Callable[[Sequence[str]], Floats]


class Row(NamedTuple):
    file: str
    page: int | None
    text: str


class Placed(NamedTuple):
    """`places` are those of its letters and digits that were found in the file, and `length` counts them all."""

    row: Row
    length: int
    places: frozenset[int]

    def shares(self, other: "Placed") -> int:
        return len(self.places & other.places) if self.row.file == other.row.file else 0


@dataclass(frozen=True)
class Score:
    """Counts, so that packs add up. `right` and `wrong` are rows on completely labelled pages."""

    labelled: int = 0
    recalled: int = 0
    one_to_one: int = 0
    labelled_late: int = 0
    recalled_late: int = 0
    right: int = 0
    wrong: int = 0
    holding_two: int = 0
    too_long: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def recall(self) -> float:
        return self.recalled / self.labelled

    @property
    def precision(self) -> float:
        return self.right / (self.right + self.wrong)


def squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


class Source:
    """A file's letters and digits. A PDF's come from pypdfium2, as the labels' offsets do."""

    def __init__(self, path: Path) -> None:
        if path.suffix == ".pdf":
            pages = [squeezed(page.get_textpage().get_text_range()) for page in pypdfium2.PdfDocument(path)]
        else:
            pages = [squeezed(read_paper(path, path.name, Settings().cache).text)]
        self.text, self.starts = "".join(pages), [0, *accumulate(map(len, pages))]

    def place(self, rows: Iterable[Row]) -> list[Placed]:
        """A text that stands in several places gets the next one after the row before it."""
        placed, cursor, taken = [], 0, set[int]()
        for row in rows:
            first = min(row.page or 1, len(self.starts) - 1) - 1
            within = range(self.starts[first], self.starts[min(first + 2, len(self.starts) - 1)])
            text, places = squeezed(row.text), set[int]()
            for piece in self._pieces(text, within):
                start = self._next_place(piece, within, self.starts[first + 1], cursor, taken)
                taken.add(start)
                places.update(range(start, cursor := start + len(piece)))
            placed.append(Placed(row, len(text), frozenset(places)))
        return placed

    def _pieces(self, text: str, within: range) -> Iterable[str]:
        """A running header or a list's number may interrupt a sentence."""
        near, shortest = self.text[within.start : within.stop], min(SHORTEST_PIECE, len(text))
        while text:
            length = bisect_left(range(1, len(text) + 1), True, key=lambda end: text[:end] not in near)
            if length >= shortest:
                yield text[:length]
            text = text[length if length >= shortest else 1 :]

    def _next_place(self, piece: str, within: range, page_end: int, cursor: int, taken: set[int]) -> int:
        starts = [within.start - 1]
        while (start := self.text.find(piece, starts[-1] + 1, within.stop)) >= 0:
            starts.append(start)
        return min(starts[1:], key=lambda start: (start in taken, start >= page_end, start < cursor))


class Labels:
    """One pack's labelled requirements. A doubtful one is neither a miss nor a false hit."""

    def __init__(self, folder: Path, pack: str) -> None:
        lines = [json.loads(line) for line in (folder / "gold" / f"{pack}.jsonl").read_text("utf-8").splitlines()]
        self._complete = json.loads((folder / "gold" / f"{pack}.scope.json").read_text("utf-8"))["complete"]
        self.paths = {line["file"]: folder / "packs" / pack / line["file"] for line in lines}
        self._sources = {file: Source(path) for file, path in self.paths.items()}
        self.clear: list[Placed] = []
        self.doubtful: list[Placed] = []
        for file, source in self._sources.items():
            own = [line for line in lines if line["file"] == file]
            placed = source.place(Row(file, line["page"], line["text"]) for line in own)
            for line, label in zip(own, placed, strict=True):
                if "start" in line and line["page"]:
                    start = source.starts[line["page"] - 1]
                    label = label._replace(places=frozenset(range(start + line["start"], start + line["end"])))
                (self.doubtful if line["doubtful"] else self.clear).append(label)

    def place(self, rows: Sequence[Row]) -> list[Placed]:
        """`rows` are in the order of their files' text."""
        return [
            row for file, source in self._sources.items() for row in source.place(r for r in rows if r.file == file)
        ]

    def score(self, rows: Sequence[Row]) -> Score:
        placed = self.place(rows)
        short = [row for row in placed if row.length <= LONGEST_ROW]
        recalled, late = self.recalled(placed), set(filter(self._is_in_last_fifth, self.clear))
        right, wrong = self.judged(placed)
        return Score(
            labelled=len(self.clear),
            recalled=len(recalled),
            one_to_one=sum(any(_share_half(max, label, row) for row in short) for label in self.clear),
            labelled_late=len(late),
            recalled_late=len(late & recalled),
            right=len(right),
            wrong=len(wrong),
            holding_two=sum(sum(2 * row.shares(label) >= label.length for label in self.clear) > 1 for row in placed),
            too_long=len(placed) - len(short),
        )

    def recalled(self, rows: Sequence[Placed]) -> set[Placed]:
        """Those of which the rows cover at least half."""
        covered = {file: set[int]() for file in self._sources}
        for row in rows:
            if row.length <= LONGEST_ROW:
                covered[row.row.file] |= row.places
        return {label for label in self.clear if 2 * len(label.places & covered[label.row.file]) >= label.length}

    def judged(self, rows: Sequence[Placed]) -> tuple[list[Placed], list[Placed]]:
        """The right and the wrong among the rows on completely labelled pages."""
        right, wrong = [], []
        for row in rows:
            pages = self._complete.get(row.row.file, [])
            if pages == "all" or row.row.page in pages:
                if any(_share_half(min, label, row) for label in self.clear):
                    right.append(row)
                elif not any(_share_half(min, label, row) for label in self.doubtful):
                    wrong.append(row)
        return right, wrong

    def recalled_alone(self, rows_by_reader: Mapping[str, Sequence[Row]]) -> dict[str, int]:
        """How many requirements each reader recalls that no other does."""
        recalled = {reader: self.recalled(self.place(rows)) for reader, rows in rows_by_reader.items()}
        finders = Counter(label for labels in recalled.values() for label in labels)
        return {reader: sum(finders[label] == 1 for label in labels) for reader, labels in recalled.items()}

    def _is_in_last_fifth(self, label: Placed) -> bool:
        return min(label.places, default=0) >= 0.8 * len(self._sources[label.row.file].text)


def _share_half(which: Callable[[int, int], int], label: Placed, row: Placed) -> bool:
    return 2 * label.shares(row) >= max(which(label.length, row.length), 1)


def read_builtin(paths: Iterable[Path], embed: Embed) -> tuple[list[Row], dict[str, list[Row]]]:
    """What the readers find together, and what each finds."""
    builtin, union, by_reader = BuiltinReaders(embed), list[Row](), dict[str, list[Row]]()
    for path in paths:
        paper = read_paper(path, path.name, Settings().cache)
        clauses, type = paper.clauses, classify(path.name, paper.clauses)
        rows = [Row(path.name, clause.page, clause.text) for clause in clauses]
        texts = {at: row.text for at, row in enumerate(rows) if len(row.text.split()) >= FEWEST_WORDS_EMBEDDED}
        vectors = dict(zip(texts, embed(list(texts.values())).astype(np.float16), strict=True))
        found = set[int]()
        for reader in builtin.for_paper(clauses, language_of(None, paper.text), type, vectors):
            reading = asyncio.run(reader.read(Window(clauses, range(len(clauses)), type)))
            by_reader.setdefault(reader.name, []).extend(rows[at] for at in sorted(reading.found))
            found.update(reading.found)
        union += [rows[at] for at in sorted(found)]
    return union, by_reader


def embedding_with(embedder: Embedder) -> Embed:
    def embed(texts: Sequence[str]) -> Floats:
        return embedder.embed([embedder.tokenizer.encode(text)[: embedder.tokenizer.window] for text in texts])

    return embed


def line(name: str, score: Score, alone: object = "") -> str:
    shares = [
        (score.recalled, score.labelled),
        (score.right, score.right + score.wrong),
        (score.one_to_one, score.labelled),
        (score.recalled_late, score.labelled_late),
    ]
    cells = "".join(f"{f'{part / whole:.3f} {part}/{whole}' if whole else '':16}" for part, whole in shares)
    return f"{name:20}{cells}{score.holding_two:<10}{score.too_long:<10}{alone}"


def main(folder: str, *packs: str) -> None:
    settings = Settings()
    embed, swedish = embedding_with(Embedder(settings.embedding, settings.cache, 2)), Score()
    print(f"{'':20}{'recall':16}{'precision':16}{'one to one':16}{'last fifth':16}hold two  too long  alone")
    for pack in packs or sorted(path.stem for path in Path(folder, "gold").glob("*.jsonl")):
        labels = Labels(Path(folder), pack)
        union, by_reader = read_builtin(labels.paths.values(), embed)
        print(line(pack, score := labels.score(union)))
        for reader, alone in labels.recalled_alone(by_reader).items():
            print(line(f"  {reader}", labels.score(by_reader[reader]), alone))
        if pack.startswith("sv-"):
            swedish += score
    print(line("all Swedish", swedish))


if __name__ == "__main__":
    main(*sys.argv[1:])
