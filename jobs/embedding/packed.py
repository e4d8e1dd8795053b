"""BERT on a batch's real tokens, laid end to end. Attention alone sees passages and their padding.

Full batches then have one size, for which OpenVINO can fuse kernels and drop the copies around each convolution.
"""

import numpy as np
from numpy.typing import NDArray

from jobs.embedding.batching import Batch, packed_size
from jobs.embedding.graph import Bert, Shape, integers, take, unfused, view
from jobs.embedding.runtime import op, ov

WIDEST_REGISTER = 16  # floats: padding that comes in whole registers changes the order of no sum
HIGHEST_SCORE = 70  # a sum of such exponentials fits a float, and the default model's scores reach 20


class PackedBert(Bert):
    """Its shape is that of one long passage. Tokens are repeated to fill it, and nothing reads the repeats."""

    def shape_of(self, batch: Batch) -> Shape:
        return 1, packed_size(int(batch.mask.sum()))

    def arguments(self, batch: Batch) -> list[NDArray[np.generic]]:
        (passages, length), (_, size), heads = batch.ids.shape, self.shape_of(batch), np.arange(self._heads)
        passage, position = (np.resize(axis, size) for axis in batch.mask.nonzero())
        token = batch.mask.cumsum(dtype=int).reshape(passages, 1, length) - 1
        pooling = np.zeros((passages, size), np.float32)
        pooling[passage, token[passage, 0, position]] = batch.pooling[passage, position]
        by_head = token * self._heads + heads[:, None]
        by_token = (passage[:, None] * self._heads + heads) * length + position[:, None]
        return [batch.ids[passage, position], batch.mask, pooling, position, by_head, by_token]

    def _parameters(self, shape: Shape) -> list[ov.Node]:
        _, size = shape
        ids, self._position = op.parameter([size], np.int32), op.parameter([size], np.int32)
        mask, pooling = op.parameter([-1, -1], np.float32), op.parameter([-1, size], np.float32)
        self._head_rows = op.parameter([-1, self._heads, -1], np.int32)
        self._token_rows = op.parameter([size, self._heads], np.int32)
        return [ids, mask, pooling, self._position, self._head_rows, self._token_rows]

    def _positions(self, table: ov.Node) -> ov.Node:
        return take(table, self._position)

    def _pool(self, x: ov.Node, pooling: ov.Node) -> ov.Node:
        return op.matmul(pooling, x, False, False)

    def _residual(self, change: ov.Node, x: ov.Node) -> ov.Node:
        return op.add(change, unfused(x))

    def _mix(self, scores: ov.Node, values: ov.Node) -> ov.Node:
        """Softmax in half the time: no maximum is taken off, and the few mixed values are divided, not the shares."""
        shares = self._square(op.exp(self._masked(op.clamp(scores, -HIGHEST_SCORE, HIGHEST_SCORE))))
        return op.divide(op.matmul(shares, values, False, False), op.reduce_sum(shares, integers(3), True))

    def _by_head(self, x: ov.Node) -> ov.Node:
        return take(view(x, integers(-1, self._width)), self._head_rows)

    def _by_token(self, x: ov.Node) -> ov.Node:
        return self._flat(take(view(x, integers(-1, self._width)), self._token_rows))
