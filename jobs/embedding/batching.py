"""Passages to padded batches and back to unit vectors, whatever runs the model."""

import bisect
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import PriorityQueue

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BATCH_TOKENS = 1024
PAD_TO = 8
LANES_PER_CPU = 2  # one batch runs and the next stands ready, so that no core waits for Python
HEAD_START = 2e-4  # seconds: how much later a call may come and still go first, for each token less that it has


@dataclass(frozen=True, slots=True)
class Batch:
    """Arrays of [passages, length]. A passage's vector is the sum of its tokens' vectors, weighted by `pooling`."""

    ids: NDArray[np.int32]
    mask: Floats
    pooling: Floats


@dataclass(frozen=True, slots=True)
class Shapes:
    """A batch has at most `tokens`, in rows whose length is a multiple of `pad_to`.

    Where it is `packed`, its padding does not count, and so passages of any lengths can fill it to the brim.
    """

    tokens: int = BATCH_TOKENS
    pad_to: int = PAD_TO
    any_rows: bool = False
    packed: bool = False


Forward = Callable[[Batch], Floats]

SMALL = Shapes()


def group(passages: Sequence[Sequence[int]], cpus: int, shapes: Shapes = SMALL) -> Iterator[list[int]]:
    """The positions of each batch's passages."""
    return (_filling if shapes.packed else _alike)(passages, cpus, shapes)


def _alike(passages: Sequence[Sequence[int]], cpus: int, shapes: Shapes) -> Iterator[list[int]]:
    """Of one padded length, so that padding, and with it a vector, owes nothing to others."""
    lengths = [_padded(len(passage), shapes) for passage in passages]
    tokens = min(shapes.tokens, sum(lengths) // cpus)
    longest_first = sorted(range(len(passages)), key=lengths.__getitem__, reverse=True)
    for length, alike in itertools.groupby(longest_first, lengths.__getitem__):
        left = deque(alike)
        while left:
            most = min(len(left), max(1, tokens // length))
            yield [left.popleft() for _ in range(most if shapes.any_rows else _rows(most))]


def _filling(passages: Sequence[Sequence[int]], cpus: int, shapes: Shapes) -> Iterator[list[int]]:
    """The longest that fits, over and over. Attention still pays for padding, so that is at most half of a batch."""
    lengths = [len(passage) for passage in passages]
    tokens = min(shapes.tokens, packed_size(sum(lengths) // cpus))
    left = sorted(range(len(passages)), key=lengths.__getitem__)
    while left:
        rows = [left.pop()]
        room, most = tokens - lengths[rows[0]], 2 * tokens // _padded(lengths[rows[0]], shapes)
        while len(rows) < most and (fitting := bisect.bisect(left, room, key=lengths.__getitem__)):
            rows.append(left.pop(fitting - 1))
            room -= lengths[rows[-1]]
        yield rows


def packed_size(tokens: int) -> int:
    """The first of 8, 16, 24, 32, 48, 64, 96 and so on that holds them."""
    step = max(PAD_TO, 1 << max(0, tokens.bit_length() - 2))
    return -(-tokens // step) * step


def pad(passages: Sequence[Sequence[int]], pooling_mode: str, shapes: Shapes = SMALL) -> Batch:
    lengths = np.array([len(passage) for passage in passages])[:, None]
    positions = np.arange(_padded(lengths.max(), shapes))
    real = positions < lengths
    ids = np.zeros(real.shape, np.int32)
    ids[real] = np.fromiter(itertools.chain.from_iterable(passages), np.int32, lengths.sum())
    only = {"cls": 0, "lasttoken": lengths - 1}.get(pooling_mode)
    pooled = real if only is None else real & (positions == only)
    return Batch(ids, real.astype(np.float32), pooled.astype(np.float32))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def _rows(most: int) -> int:
    """1, 2, 3, 4, 6, 8, 12 and so on. OpenVINO keeps megabytes of kernels for every shape that it has seen."""
    return most - most % (1 << max(0, most.bit_length() - 2))


def _padded(length: int, shapes: Shapes) -> int:
    return -(-length // shapes.pad_to) * shapes.pad_to


class Lanes:
    """Runs many threads' batches, a few at a time. Calls are served in order, but a small one overtakes large ones."""

    def __init__(self, forward: Forward, pooling_mode: str, cpus: int, shapes: Shapes = SMALL) -> None:
        self._forward, self._pooling_mode, self._cpus, self._shapes = forward, pooling_mode, cpus, shapes
        self._threads = ThreadPoolExecutor(LANES_PER_CPU * cpus, "embedding")
        self._waiting: PriorityQueue[tuple[float, int, Batch, Future[Floats]]] = PriorityQueue()
        self._tickets = itertools.count()

    def embed(self, passages: Sequence[Sequence[int]]) -> Floats:
        due = time.monotonic() + HEAD_START * sum(map(len, passages))
        groups = list(group(passages, self._cpus, self._shapes))
        batches = (pad([passages[row] for row in rows], self._pooling_mode, self._shapes) for rows in groups)
        results = [self._submit(batch, due) for batch in batches]
        pooled = np.concatenate([result.result() for result in results])
        return unit(pooled[np.argsort(np.concatenate(groups))])

    def _submit(self, batch: Batch, due: float) -> Future[Floats]:
        result: Future[Floats] = Future()
        self._waiting.put((due, next(self._tickets), batch, result))
        self._threads.submit(self._run_first_due)
        return result

    def _run_first_due(self) -> None:
        *_, batch, result = self._waiting.get()
        try:
            result.set_result(self._forward(batch))
        except Exception as error:  # noqa: BLE001  (raised again in the caller's thread)
            result.set_exception(error)
