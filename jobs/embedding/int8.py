"""Linear layers in 8-bit integers that stay faithful to the model, calibrated on random tokens and no text."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from jobs.embedding.batching import PAD_TO, Floats
from jobs.embedding.cpu import compile_graph
from jobs.embedding.graph import Bert, Dense, float_linear, floats, integers, unfused
from jobs.embedding.layout import BertLayout
from jobs.embedding.model import Model
from jobs.embedding.runtime import op, ov

# For each group of layers that share an input: rows of that input's lowest, highest and mean value, by channel.
Ranges = Mapping[str, Floats]

GELU_DIP = 0.17  # GELU is never below -0.17
FIRST_WORD = 4  # lower ids are special tokens


def calibrate(model: Model[BertLayout]) -> dict[str, Floats]:
    summaries: dict[str, ov.Node] = {}

    def observed(x: ov.Node, layers: list[Dense]) -> list[ov.Node]:
        rows = [reduce(x, integers(0), True) for reduce in (op.reduce_min, op.reduce_max, op.reduce_sum)]
        summaries[layers[0].name] = op.concat(rows, 0)
        return float_linear(x, layers)

    bert = Bert(model.layout, model.weights, observed)
    compiled = compile_graph(bert, list(summaries.values()), "f32", cpus=1)
    batches = list(_random_ids(model))
    seen = [compiled([ids, np.ones(ids.shape), np.ones(ids.shape)]).to_tuple() for ids in batches]
    tokens = sum(ids.size for ids in batches)
    return {
        name: np.stack([rows[:, 0].min(0), rows[:, 1].max(0), rows[:, 2].sum(0) / tokens])
        for name, rows in zip(summaries, map(np.stack, zip(*seen, strict=True)), strict=True)
    }


def _random_ids(model: Model[BertLayout]) -> Iterator[NDArray[np.int32]]:
    """Low ids are frequent words, and are drawn as often as Zipf's law has it."""
    random, tokenizer = np.random.default_rng(0), model.tokenizer
    bounds = np.log([FIRST_WORD, len(model.weights["embeddings.word_embeddings.weight"])])
    for length in np.minimum([1, 2, 3, 6, 14, 30, 62, tokenizer.window, tokenizer.window], tokenizer.window):
        ids = np.exp(random.uniform(bounds[0], bounds[1], (12, length + 2))).astype(np.int32)
        yield np.array([[*tokenizer.head, *row[1:-1], *tokenizer.tail] for row in ids], np.int32)


class Int8Products:
    """Matrix products, for processors with an 8-bit dot product (VNNI, AMX).

    No scale depends on more than one token, so a vector owes nothing to its batch. Each bias takes up the mean error
    that rounding gives its weights.
    """

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges

    def __call__(self, x: ov.Node, layers: list[Dense]) -> list[ov.Node]:
        return [self._by_token(x, *layers)] if layers[0].follows_gelu else self._by_channel(x, layers)

    def _by_channel(self, x: ov.Node, layers: list[Dense]) -> list[ov.Node]:
        """A fixed range for each channel, with room for text that calibration did not see, folded into the weights."""
        low, high, mean = self._ranges[layers[0].name]
        span = np.maximum(1.5 * (high - low), (3 if layers[0].follows_attention else 2) * np.median(high - low))
        start, step = (low + high - span) / 2, span / 255
        scaled = op.add(op.multiply(x, floats(1 / step[None])), floats(-start[None] / step))
        # Rounding apart from FakeQuantize lets OpenVINO fuse all of this into one kernel.
        levels = self._enter(_quantised(op.round(scaled, "half_to_even"), top=255))
        results = []
        for layer in layers:
            product, rounded = self._product(levels, layer.weight * step)
            result = op.add(product, self._row(layer.bias + layer.weight @ mean - rounded @ ((mean - start) / step)))
            results.append(result if layer.precedes_gelu else self._leave(result))
        return results

    def _by_token(self, x: ov.Node, layer: Dense) -> ov.Node:
        """GELU's rare peaks carry meaning, so each token is scaled by its own highest value and nothing is clipped."""
        mean = self._ranges[layer.name][2]
        x, top = self._lifted(x)
        product, rounded = self._product(_quantised(op.divide(x, top), top=1), layer.weight)
        bias = layer.bias + layer.weight @ mean - rounded @ (mean + GELU_DIP)
        return op.add(self._scaled(product, top), floats(bias[None]))

    def _lifted(self, gelu: ov.Node) -> tuple[ov.Node, ov.Node]:
        """Its values, raised so that none is negative, and a bound on each token's."""
        # The addition must come first: OpenVINO fuses a later one into ReduceMax, and results then vary by batch.
        x = op.add(gelu, floats(GELU_DIP))
        return x, op.reduce_max(x, integers(1), True)

    def _scaled(self, x: ov.Node, top: ov.Node) -> ov.Node:
        return op.multiply(x, top)

    def _product(self, x: ov.Node, weight: Floats) -> tuple[ov.Node, Floats]:
        node, rounded = _int8_weights(weight)
        return op.matmul(x, node, False, True), rounded

    def _row(self, values: Floats) -> ov.Node:
        return floats(values[None])

    def _enter(self, x: ov.Node) -> ov.Node:
        return x

    def _leave(self, x: ov.Node) -> ov.Node:
        return x


class Int8Convolutions(Int8Products):
    """The same numbers as 1x1 convolutions over images of tokens, which stay images around GELU.

    With AVX2 alone, OpenVINO's int8 matrix product is no faster than float, and its int8 convolution twice as fast.
    """

    def _lifted(self, gelu: ov.Node) -> tuple[ov.Node, ov.Node]:
        """GELU is never above its input or 0, so the bound is known first, and one pass can do all the rest."""
        x = gelu.input_value(0)
        top = op.maximum(op.reduce_max(x, integers(1), True), floats(0))
        return op.add(_quick_gelu(x), floats(GELU_DIP)), op.add(top, floats(GELU_DIP))

    def _scaled(self, x: ov.Node, top: ov.Node) -> ov.Node:
        return unfused(op.multiply(self._leave(x), self._leave(top)))

    def _product(self, x: ov.Node, weight: Floats) -> tuple[ov.Node, Floats]:
        node, rounded = _int8_weights(weight[:, :, None, None])
        return op.convolution(x, node, [1, 1], [0, 0], [0, 0], [1, 1]), rounded[:, :, 0, 0]

    def _row(self, values: Floats) -> ov.Node:
        return floats(values[None, :, None, None])

    def _enter(self, x: ov.Node) -> ov.Node:
        images = op.reshape(x, integers(-1, PAD_TO, 1, _channels(x)), False)
        return op.transpose(images, integers(0, 3, 1, 2))

    def _leave(self, x: ov.Node) -> ov.Node:
        return op.reshape(op.transpose(x, integers(0, 2, 3, 1)), integers(-1, _channels(x)), False)


def _quick_gelu(x: ov.Node) -> ov.Node:
    """Within 0.009 of GELU, with a fitted polynomial for the normal distribution function.

    No product goes straight into a sum: see `unfused`.
    """
    slope = op.add(_squared(_squared(op.add(_squared(x), floats(-17.005)))), floats(59200))
    share = op.add(op.clamp(op.multiply(op.multiply(slope, x), floats(2.7178e-6)), -0.5, 0.5), floats(0.5))
    return op.maximum(op.multiply(share, x), floats(-GELU_DIP))


def _squared(x: ov.Node) -> ov.Node:
    return op.power(x, floats(2))


def _channels(x: ov.Node) -> int:
    return int(x.get_output_partial_shape(0)[1].get_length())


def _quantised(x: ov.Node, top: float) -> ov.Node:
    return op.fake_quantize(x, floats(0), floats(top), floats(0), floats(top), 256)


def _int8_weights(weight: Floats) -> tuple[ov.Node, Floats]:
    """Symmetric, with a scale for each output channel. Also gives the weights as they were rounded."""
    scale = np.maximum(np.abs(weight).max(1, keepdims=True), np.finfo(np.float32).eps) / 127
    levels = np.rint(weight / scale)
    return op.multiply(op.convert(op.constant(levels.astype(np.int8)), np.float32), floats(scale)), levels * scale
