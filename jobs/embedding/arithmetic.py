"""Choosing the fastest arithmetic that this processor computes faithfully. The trial is run once and remembered."""

import platform
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from pydantic import TypeAdapter

from jobs.embedding.batching import BATCH_TOKENS, Batch, Lanes, Shapes, pad
from jobs.embedding.cpu import Runner, agree
from jobs.embedding.graph import ANY_SHAPE, Bert, Shape, float_linear
from jobs.embedding.int8 import Int8Convolutions, Int8Products, calibrate
from jobs.embedding.layout import BertLayout
from jobs.embedding.memo import remembered
from jobs.embedding.model import LOWEST_COSINE, MEAN_COSINE, Model
from jobs.embedding.packed import WIDEST_REGISTER, PackedBert
from jobs.embedding.runtime import ov
from schemas.embedding import Precision
from schemas.errors import SetupError
from schemas.results import fingerprint

VERSION = 2  # of the graphs, the calibration and the trial
TIMED_PASSAGES, TIMED_LENGTH, TIMED_RUNS = 8, 32, 3
INT8 = {"int8 products": Int8Products, "int8 convolutions": Int8Convolutions}


class Arithmetic(NamedTuple):
    """How the linear layers are computed, and in which type everything else is."""

    linear: str
    float_type: str

    @property
    def precision(self) -> Precision:
        return "int8" if self.linear in INT8 else "float"

    @property
    def shapes(self) -> Shapes:
        """A live document waits for the batches under way, so the slower ways take smaller ones."""
        if self.linear == "int8 convolutions":
            return Shapes(BATCH_TOKENS // 2, WIDEST_REGISTER, packed=True)
        return Shapes(BATCH_TOKENS if self.linear == "int8 products" else BATCH_TOKENS // 2)


class Trial(NamedTuple):
    arithmetic: Arithmetic
    seconds: float
    mean_cosine: float
    lowest_cosine: float
    independent: bool = True


TRIALS = TypeAdapter(list[Trial])
REFERENCE = Arithmetic("float", "f32")


def choose(model: Model[BertLayout], precision: Precision, cache: Path) -> Arithmetic:
    path = cache / "embedding" / f"{fingerprint(VERSION, model.recipe.recipe, _processor())}.trials.json"
    saved = remembered(path, lambda: TRIALS.dump_json(list(_trials(model, cache))))
    return fastest_faithful(TRIALS.validate_json(saved.read_bytes()), precision)


def fastest_faithful(trials: list[Trial], precision: Precision) -> Arithmetic:
    for trial in sorted(trials, key=lambda trial: trial.seconds):
        faithful = trial.mean_cosine >= MEAN_COSINE and trial.lowest_cosine >= LOWEST_COSINE and trial.independent
        if faithful and precision in ("auto", trial.arithmetic.precision):
            return trial.arithmetic
    raise SetupError(
        f"embedding_precision: this processor does not compute this model faithfully in {precision}. Set it to auto."
    )


def start(model: Model[BertLayout], arithmetic: Arithmetic, cache: Path, cpus: int, shape: Shape = ANY_SHAPE) -> Runner:
    if arithmetic.precision == "float":
        return Runner(Bert(model.layout, model.weights, float_linear, shape), arithmetic.float_type, cpus)
    path = cache / "embedding" / f"{fingerprint(VERSION, model.recipe.recipe)}.ranges.safetensors"
    ranges = safetensors.numpy.load_file(remembered(path, lambda: safetensors.numpy.save(calibrate(model))))
    graph = PackedBert if arithmetic.shapes.packed else Bert
    bert = graph(model.layout, model.weights, INT8[arithmetic.linear](ranges), shape)
    return Runner(bert, arithmetic.float_type, cpus)


def candidates() -> list[Arithmetic]:
    """The reference comes first. The int8 graphs are made for the kernels that OpenVINO has for x86-64."""
    native = ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    types = ["f32", "bf16"] if "BF16" in native else ["f32"]
    found = [Arithmetic("float", float_type) for float_type in types]
    if platform.machine() == "x86_64":
        found += [Arithmetic("int8 products", float_type) for float_type in types]
        found += [Arithmetic("int8 convolutions", "f32")]
    return found


def _processor() -> object:
    """Virtual machines give one name to many processors, so the instruction sets count too."""
    instructions = np.show_config(mode="dicts")["SIMD Extensions"]
    return ov.get_version(), ov.Core().get_property("CPU", "FULL_DEVICE_NAME"), instructions, candidates()


def _trials(model: Model[BertLayout], cache: Path) -> Iterator[Trial]:
    probe, pooling = model.probe, model.layout.pooling_mode
    timed = pad([max(probe, key=len)[:TIMED_LENGTH]] * TIMED_PASSAGES, pooling)
    for arithmetic in candidates():
        runner = start(model, arithmetic, cache, cpus=1)
        vectors = Lanes(runner, pooling, 1, arithmetic.shapes).embed(probe)
        if arithmetic == REFERENCE:
            reference = vectors
        cosines = np.nan_to_num((vectors * reference).sum(1))
        seconds = min(_processor_time(runner, timed) for _ in range(TIMED_RUNS))
        independent = not arithmetic.shapes.packed or _ignores_padding(runner, probe[-TIMED_PASSAGES:], pooling)
        yield Trial(arithmetic, seconds, float(cosines.mean()), float(cosines.min()), independent)


def _ignores_padding(runner: Runner, passages: list[list[int]], pooling: str) -> bool:
    """A packed passage is padded to its longest batch mate, and each processor has its own kernels for the sums."""
    return agree(*(runner(pad(passages, pooling, Shapes(pad_to=n * WIDEST_REGISTER))) for n in (1, 8)))


def _processor_time(runner: Runner, batch: Batch) -> float:
    """Unlike the clock, this is not fooled by a busy machine."""
    started = time.process_time()
    runner(batch)
    return time.process_time() - started
