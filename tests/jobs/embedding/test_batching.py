import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.embedding.batching import BATCH_TOKENS, Lanes, Shapes, group, packed_size, pad

PACKED = Shapes(512, 16, packed=True)


@given(st.lists(st.integers(2, 128), max_size=300), st.integers(1, 16))
def test_every_passage_is_batched_once_and_padded_by_its_own_length(lengths, cpus):
    passages = [[1] * length for length in lengths]
    groups = list(group(passages, cpus))
    assert sorted(row for rows in groups for row in rows) == list(range(len(passages)))
    for rows in groups:
        batch = pad([passages[row] for row in rows], "mean")
        assert batch.ids.size <= BATCH_TOKENS
        assert (batch.mask == 0).sum(1).max() < 8


@pytest.mark.parametrize("lengths", [range(2, 129), [128, *[3] * 200], [600, 2]], ids=["mixed", "titles", "too long"])
def test_packed_batches_hold_every_passage_once_and_bound_their_padding(lengths):
    passages = [[1] * length for length in lengths]
    groups = list(group(passages, 2, PACKED))
    assert sorted(row for rows in groups for row in rows) == list(range(len(passages)))
    for batch in (pad([passages[row] for row in rows], "mean", PACKED) for rows in groups if len(rows) > 1):
        assert batch.mask.sum() <= 512
        assert batch.ids.size <= 1024


def test_packed_batches_are_full_and_come_in_few_sizes():
    lengths = [*range(20, 129)] * 2
    assert len(list(group([[1] * length for length in lengths], 2, PACKED))) * 512 < 1.03 * sum(lengths)
    assert {packed_size(tokens) for tokens in range(1, 513)} == {8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512}


@pytest.mark.parametrize("shapes", [Shapes(), PACKED])
def test_one_document_is_spread_over_all_cores(shapes):
    assert len(list(group([[1] * 64] * 8, 4, shapes))) >= 4


def test_batches_come_in_few_shapes():
    assert {len(rows) for count in range(1, 40) for rows in group([[1] * 64] * count, 1)} == {1, 2, 3, 4, 6, 8, 12, 16}


def test_a_gpu_gets_a_batch_of_documents_in_a_handful_of_launches():
    passages = [[1] * length for length in range(2, 129)] * 16
    assert len(list(group(passages, 1, Shapes(2**16, 32, any_rows=True)))) == 4


def test_a_small_call_overtakes_a_large_one(monkeypatch):
    order, submitted, gate = [], threading.Semaphore(0), threading.Event()

    def forward(batch):
        gate.wait()
        order.append(batch.ids[0, 0])
        return np.ones((len(batch.ids), 2), np.float32)

    lanes = Lanes(forward, "mean", cpus=1)
    submit = lanes._submit
    monkeypatch.setattr(lanes, "_submit", lambda *arguments: (submit(*arguments), submitted.release())[0])
    with ThreadPoolExecutor(2) as callers:
        for token, batches in ((1, 100), (2, 1)):
            callers.submit(lanes.embed, [[token] * 128] * 8 * batches)
            for _ in range(batches):
                submitted.acquire()
        gate.set()
    assert len(order) == 101
    assert order.index(2) < 100


def test_a_failure_reaches_the_caller():
    def forward(batch):
        raise MemoryError

    with pytest.raises(MemoryError):
        Lanes(forward, "mean", cpus=1).embed([[1, 2]])
