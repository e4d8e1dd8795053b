"""BERT as an OpenVINO graph. Activations are [tokens, channels], the shape that the fast kernels want."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jobs.embedding.batching import Batch, Floats
from jobs.embedding.layout import BertLayout
from jobs.embedding.runtime import op, ov

Shape = tuple[int, ...]

ANY_SHAPE = (-1, -1)
MASKED = 1e4


@dataclass(frozen=True)
class Dense:
    name: str
    weight: Floats
    bias: Floats

    @property
    def follows_attention(self) -> bool:
        return self.name.endswith("attention.output.dense")

    @property
    def precedes_gelu(self) -> bool:
        return self.name.endswith("intermediate.dense")

    @property
    def follows_gelu(self) -> bool:
        return self.name.endswith("output.dense") and not self.follows_attention


# Applies layers that share one input. This is all that differs between float and int8.
Linear = Callable[[ov.Node, list[Dense]], list[ov.Node]]


def floats(values: ArrayLike) -> ov.Node:
    return op.constant(np.ascontiguousarray(values, np.float32))


def integers(*values: int) -> ov.Node:
    return op.constant(np.array(values, np.int64))


def view(x: ov.Node, *dimensions: ov.Node) -> ov.Node:
    return op.reshape(x, op.concat(list(dimensions), 0), False)


def take(table: ov.Node, rows: ov.Node) -> ov.Node:
    return op.gather(table, rows, op.constant(0))


def unfused(product: ov.Node) -> ov.Node:
    """Keeps a product from being rounded as one with the next sum, which OpenVINO does for fixed shapes alone."""
    return op.maximum(product, floats(-1e30))


def float_linear(x: ov.Node, layers: list[Dense]) -> list[ov.Node]:
    return [
        op.add(op.matmul(x, op.constant(layer.weight, shared_memory=True), False, True), floats(layer.bias[None]))
        for layer in layers
    ]


class Bert:
    """`inputs` take a batch's `arguments`, and `pooled` is a vector for each of its passages."""

    def __init__(
        self, layout: BertLayout, weights: dict[str, Floats], linear: Linear, shape: Shape = ANY_SHAPE
    ) -> None:
        self._layout, self._weights, self._linear = layout, weights, linear
        self._heads, self._width = layout.num_attention_heads, layout.hidden_size // layout.num_attention_heads
        self.inputs = ids, mask, pooling, *_ = self._parameters(shape)
        self._shape = op.shape_of(mask)
        self._length = op.gather(self._shape, integers(1), op.constant(0))
        self._padding = _padding_penalty(mask, self._length)
        words, positions, types = (
            weights[f"embeddings.{table}_embeddings.weight"] for table in ("word", "position", "token_type")
        )
        x = op.add(take(op.constant(words, shared_memory=True), ids), self._positions(floats(positions + types[0])))
        x = self._norm(self._flat(x), "embeddings.LayerNorm")
        for index in range(layout.num_hidden_layers):
            x = self._layer(x, f"encoder.layer.{index}")
        self.pooled = self._pool(x, pooling)

    def shape_of(self, batch: Batch) -> Shape:
        return batch.ids.shape

    def arguments(self, batch: Batch) -> list[NDArray[np.generic]]:
        return [batch.ids, batch.mask, batch.pooling]

    def _parameters(self, shape: Shape) -> list[ov.Node]:
        return [op.parameter(list(shape), kind) for kind in (np.int32, np.float32, np.float32)]

    def _positions(self, table: ov.Node) -> ov.Node:
        return op.slice(table, integers(0), self._length, integers(1))

    def _pool(self, x: ov.Node, pooling: ov.Node) -> ov.Node:
        """Pooling by MatMul lets the residuals stay in bf16, where the processor has it."""
        tokens = view(x, self._shape, integers(self._layout.hidden_size))
        return self._flat(op.matmul(op.unsqueeze(pooling, integers(1)), tokens, False, False))

    def _layer(self, x: ov.Node, name: str) -> ov.Node:
        attended = self._dense(self._attention(x, f"{name}.attention.self"), f"{name}.attention.output.dense")
        x = self._norm(self._residual(attended, x), f"{name}.attention.output.LayerNorm")
        inner = op.gelu(self._dense(x, f"{name}.intermediate.dense"), "erf")
        return self._norm(self._residual(self._dense(inner, f"{name}.output.dense"), x), f"{name}.output.LayerNorm")

    def _residual(self, change: ov.Node, x: ov.Node) -> ov.Node:
        return op.add(change, x)

    def _attention(self, x: ov.Node, name: str) -> ov.Node:
        query, key, value = (self._read(f"{name}.{part}") for part in ("query", "key", "value"))
        query = Dense(query.name, query.weight * self._width**-0.5, query.bias * self._width**-0.5)
        q, k, v = map(self._by_head, self._linear(x, [query, key, value]))
        return self._by_token(self._mix(op.matmul(q, k, False, True), v))

    def _mix(self, scores: ov.Node, values: ov.Node) -> ov.Node:
        """A softmax in two dimensions keeps OpenVINO from choosing its fused attention, which is slower."""
        shares = op.softmax(view(self._masked(scores), integers(-1), self._length), 1)
        return op.matmul(self._square(shares), values, False, False)

    def _masked(self, scores: ov.Node) -> ov.Node:
        return op.add(op.reshape(scores, integers(0, 0, -1), True), self._padding)

    def _square(self, shares: ov.Node) -> ov.Node:
        return view(shares, integers(-1, self._heads), self._length, self._length)

    def _by_head(self, x: ov.Node) -> ov.Node:
        """[passages, heads, length, width]"""
        return op.transpose(view(x, self._shape, integers(self._heads, self._width)), integers(0, 2, 1, 3))

    def _by_token(self, x: ov.Node) -> ov.Node:
        return self._flat(op.transpose(x, integers(0, 2, 1, 3)))

    def _norm(self, x: ov.Node, name: str) -> ov.Node:
        layer = self._read(name)
        x = op.mvn(x, integers(1), True, self._layout.layer_norm_eps, "inside_sqrt")
        return op.add(op.multiply(x, floats(layer.weight[None])), floats(layer.bias[None]))

    def _dense(self, x: ov.Node, name: str) -> ov.Node:
        return self._linear(x, [self._read(name)])[0]

    def _read(self, name: str) -> Dense:
        return Dense(name, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _flat(self, x: ov.Node) -> ov.Node:
        return view(x, integers(-1, self._layout.hidden_size))


def _padding_penalty(mask: ov.Node, length: ov.Node) -> ov.Node:
    """[passages, 1, length * length]: long rows add fast."""
    penalty = op.multiply(op.subtract(mask, floats(1)), floats(MASKED))
    return op.tile(op.unsqueeze(penalty, integers(1)), op.concat([integers(1, 1), length], 0))
