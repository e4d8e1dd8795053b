"""Running the graph on this processor."""

import threading
from collections import Counter
from collections.abc import Callable
from queue import SimpleQueue

import numpy as np

from jobs.embedding.batching import LANES_PER_CPU, PAD_TO, Batch, Floats, unit
from jobs.embedding.graph import ANY_SHAPE, Bert, Shape
from jobs.embedding.runtime import ov

QUERY_SHAPES: set[Shape] = {(1, PAD_TO), (1, 2 * PAD_TO), (1, 3 * PAD_TO)}
OFTEN = 20


def compile_graph(bert: Bert, outputs: list[ov.Node], float_type: str, cpus: int) -> ov.CompiledModel:
    """Streams of one thread each waste less than threads that share a batch. The system may move them."""
    settings = {
        "INFERENCE_PRECISION_HINT": float_type,
        "NUM_STREAMS": cpus,
        "INFERENCE_NUM_THREADS": cpus,
        "ENABLE_CPU_PINNING": False,
        "ENABLE_HYPER_THREADING": True,
    }
    return ov.Core().compile_model(ov.Model(outputs, bert.inputs), "CPU", settings)


def agree(some: Floats, others: Floats) -> bool:
    """So closely that no activation can have been rounded to another integer."""
    return np.allclose(unit(some), unit(others), atol=1e-6)


class Runner:
    """Gives a pooled vector for each passage of a batch, and holds no GIL meanwhile."""

    def __init__(self, bert: Bert, float_type: str, cpus: int) -> None:
        self.bert = bert
        compiled = compile_graph(bert, [bert.pooled], float_type, cpus)
        self._idle: SimpleQueue[ov.InferRequest] = SimpleQueue()
        for _ in range(LANES_PER_CPU * cpus):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, batch: Batch) -> Floats:
        request = self._idle.get()
        try:
            request.start_async(self.bert.arguments(batch))
            request.wait()
            pooled: Floats = request.get_output_tensor(0).data.copy()
            return pooled
        finally:
            self._idle.put(request)


class AdaptingRunner:
    """A graph for one shape is faster than one for any, so each of `shapes` gets its own once it has come often.

    Each takes a second to compile, in the background, and 50 MB. A service that is seldom used pays for none.
    """

    def __init__(self, start: Callable[[Shape], Runner], shapes: set[Shape]) -> None:
        self._start, self._general, self._shapes = start, start(ANY_SHAPE), shapes
        self._fixed: dict[Shape, Runner] = {}
        self._seen, self._counting = Counter[Shape](), threading.Lock()

    def __call__(self, batch: Batch) -> Floats:
        if (shape := self._general.bert.shape_of(batch)) in self._shapes:
            with self._counting:
                self._seen[shape] += 1
                if self._seen[shape] == OFTEN:
                    threading.Thread(target=self._compile, args=[shape, batch]).start()
        return self._fixed.get(shape, self._general)(batch)

    def _compile(self, shape: Shape, sample: Batch) -> None:
        """A vector that is stored must not depend on the graph that made it."""
        fixed = self._start(shape)
        if shape in QUERY_SHAPES or agree(fixed(sample), self._general(sample)):
            self._fixed[shape] = fixed
