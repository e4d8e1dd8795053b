"""Running the graph on this processor."""

import threading
from collections import Counter
from collections.abc import Callable
from queue import SimpleQueue

from jobs.embedding.batching import LANES_PER_CPU, PAD_TO, Batch, Floats, Forward
from jobs.embedding.graph import Bert
from jobs.embedding.runtime import ov

Shape = tuple[int, ...]

QUERY_SHAPES = {(1, PAD_TO), (1, 2 * PAD_TO), (1, 3 * PAD_TO)}
OFTEN = 20
ANY_SHAPE = (-1, -1)


def compile_graph(
    bert: Bert, outputs: list[ov.Node], float_type: str, cpus: int, shape: Shape = ANY_SHAPE
) -> ov.CompiledModel:
    """Streams of one thread each waste less than threads that share a batch. The system may move them."""
    settings = {
        "INFERENCE_PRECISION_HINT": float_type,
        "NUM_STREAMS": cpus,
        "INFERENCE_NUM_THREADS": cpus,
        "ENABLE_CPU_PINNING": False,
        "ENABLE_HYPER_THREADING": True,
    }
    model = ov.Model(outputs, bert.inputs)
    if shape != ANY_SHAPE:
        model.reshape({port: list(shape) for port in model.inputs})
    return ov.Core().compile_model(model, "CPU", settings)


class Runner:
    """Gives a pooled vector for each passage of a batch, and holds no GIL meanwhile."""

    def __init__(self, bert: Bert, float_type: str, cpus: int, shape: Shape = ANY_SHAPE) -> None:
        compiled = compile_graph(bert, [bert.pooled], float_type, cpus, shape)
        self._idle: SimpleQueue[ov.InferRequest] = SimpleQueue()
        for _ in range(LANES_PER_CPU * cpus):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, batch: Batch) -> Floats:
        request = self._idle.get()
        try:
            request.start_async([batch.ids, batch.mask, batch.pooling])
            request.wait()
            pooled: Floats = request.get_output_tensor(0).data.copy()
            return pooled
        finally:
            self._idle.put(request)


class QueryRunner:
    """Half of a short query's time goes to adapting the graph to its length, so a frequent length gets its own graph.

    Each takes a second to compile, in the background, and 50 MB. A service that is seldom searched pays for none.
    """

    def __init__(self, start: Callable[[Shape], Forward]) -> None:
        self._start, self._general = start, start(ANY_SHAPE)
        self._fixed: dict[Shape, Forward] = {}
        self._seen, self._counting = Counter[Shape](), threading.Lock()

    def __call__(self, batch: Batch) -> Floats:
        if (shape := batch.ids.shape) in QUERY_SHAPES:
            with self._counting:
                self._seen[shape] += 1
                if self._seen[shape] == OFTEN:
                    threading.Thread(target=self._compile, args=[shape]).start()
        return self._fixed.get(shape, self._general)(batch)

    def _compile(self, shape: Shape) -> None:
        self._fixed[shape] = self._start(shape)
