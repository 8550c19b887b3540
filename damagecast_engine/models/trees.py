"""Decision trees as arrays, and the loop that walks them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..compiled import kernel
from ..limits import MODEL_COLUMNS
from .steps import Step, require

# Rows that step through a tree together, so that the processor overlaps their memory reads.
_BLOCK = 64


class Tree(NamedTuple):
    """One tree as libraries hold it. A row goes left if its value is at most the threshold."""

    left: Integers
    right: Integers
    feature: Integers
    threshold: Floats
    blank_goes_right: Mask
    value: Floats


@dataclass(frozen=True)
class Trees(Step):
    """`base` plus the sum of trees, each of which adds to the columns from its `column` on.

    Nodes are in level order: the roots, then the two children of each split in turn. A leaf's
    `feature` is -1. `value` has a row for each leaf.
    """

    feature: Integers
    threshold: Floats
    blank_goes_right: Mask
    value: Floats
    column: Integers
    base: Floats

    @classmethod
    def of(cls, trees: Sequence[Tree], base: Floats, columns: Integers | None = None) -> "Trees":
        """Gather trees, whose leaves have a negative `left`."""
        sizes = [len(tree.left) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        whole = Tree(*map(np.concatenate, zip(*trees, strict=True)))
        children = np.column_stack([whole.left, whole.right]) + np.repeat(roots, sizes)[:, None]
        levels, seen = [roots], len(roots)
        while len(levels[-1]):
            levels.append(children[levels[-1][whole.left[levels[-1]] >= 0]].ravel())
            seen += len(levels[-1])
            require(seen <= len(whole.left), "a tree with a loop")
        order = np.concatenate(levels)
        is_split = whole.left[order] >= 0
        # Inputs are compared as float32, so a threshold must round down.
        exact = np.where(is_split, whole.threshold[order], 0)
        threshold = exact.astype(np.float32)
        threshold = np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold)
        return cls(
            np.where(is_split, whole.feature[order], -1).astype(np.int32),
            threshold,
            whole.blank_goes_right[order].astype(bool) & is_split,
            whole.value[order[~is_split]].astype(np.float32),
            np.zeros(len(trees), np.int32) if columns is None else np.asarray(columns, np.int32),
            np.asarray(base, float),
        )

    def width(self, columns: int) -> int:
        nodes, trees, splits = len(self.feature), len(self.column), self.feature >= 0
        kinds = [part.dtype for part in (self.feature, self.threshold, self.value, self.column)]
        require(kinds == [np.int32, np.float32, np.float32, np.int32], "trees of the wrong type")
        parts = (self.feature, self.threshold, self.blank_goes_right)
        require(all(part.shape == (nodes,) for part in parts), "uneven tree arrays")
        require(trees and nodes == trees + 2 * splits.sum(), "a tree with missing nodes")
        first_child = trees + 2 * np.arange(splits.sum())
        require((first_child > np.flatnonzero(splits)).all(), "a tree with a loop")
        require(self.feature.max() < columns <= MODEL_COLUMNS, "a split on a missing input")
        require(self.value.ndim == 2 and len(self.value) == (~splits).sum(), "missing leaves")
        require(np.isfinite(self.value).all() and np.isfinite(self.base).all(), "a blank leaf")
        require(not np.isnan(self.threshold).any(), "a blank threshold")
        require(self.base.ndim == self.column.ndim == 1, "trees of the wrong shape")
        last = int(self.column.max()) + self.value.shape[1]
        require(self.column.min() >= 0 and last <= len(self.base), "a tree with no output")
        return len(self.base)

    @cached_property
    def _packed(self) -> tuple[Integers, Integers, Integers]:
        """The columns in use, the nodes as the loop reads them, and each tree's depth."""
        trees, splits = len(self.column), self.feature >= 0
        # A column has two copies, with blanks as very low and as very high values.
        used, slot = np.unique(
            2 * self.feature[splits] + self.blank_goes_right[splits], return_inverse=True
        )
        nodes = np.zeros((len(splits), 4), np.uint32)
        nodes[splits, 0] = slot * _BLOCK
        nodes[:, 1] = np.where(splits, self.threshold, np.inf).astype(np.float32).view(np.uint32)
        nodes[:, 2] = np.where(splits, trees + 2 * (np.cumsum(splits) - 1), np.arange(len(splits)))
        nodes[~splits, 3] = np.arange(len(self.value))
        return used.astype(np.int64), nodes, _depths(nodes, trees)

    def __call__(self, x: Floats) -> Floats:
        used, nodes, depths = self._packed
        result = np.tile(self.base.astype(float), (len(x), 1))
        x = np.ascontiguousarray(x, np.float32)
        _walk(x, used, nodes, nodes.view(np.float32), depths, self.value, self.column, result)
        return result

    def separately(self) -> "Trees":
        """A forest whose columns are its trees' own predictions, in place of their mean."""
        count = len(self.column)
        columns = np.arange(count, dtype=np.int32)
        return replace(self, value=self.value * count, column=columns, base=np.zeros(count))


@kernel
def _depths(nodes: Integers, trees: int) -> Integers:
    below = np.zeros(len(nodes), np.int32)
    for node in range(len(nodes) - 1, -1, -1):
        child = np.int64(nodes[node, 2])
        if child != node:
            below[node] = 1 + max(below[child], below[child + 1])
    return below[:trees].copy()


@kernel
def _walk(
    x: Floats,
    used: Integers,
    nodes: Integers,
    thresholds: Floats,
    depths: Integers,
    value: Floats,
    column: Integers,
    result: Floats,
) -> None:
    # Unsigned indices spare the check for negative ones.
    links, limits = nodes.ravel(), thresholds.ravel()
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    blocks = (len(x) + _BLOCK - 1) // _BLOCK
    stride = max(len(used), 1) * _BLOCK
    inputs = np.zeros(blocks * stride, np.float32)
    for row in range(len(x)):
        start = row // _BLOCK * stride + row % _BLOCK
        for slot in range(len(used)):
            cell = x[row, used[slot] >> 1]
            if np.isnan(cell):
                cell = np.inf if used[slot] & 1 else -np.inf
            inputs[start + slot * _BLOCK] = cell
    at = np.empty(_BLOCK, np.uint64)
    # Some trees at a time, so that they stay in the cache while all the rows pass.
    for first_tree in range(0, len(column), 8):
        for block in range(blocks):
            origin = np.uint64(block * stride)
            for tree in range(first_tree, min(first_tree + 8, len(column))):
                at[:] = tree * 4
                for _ in range(depths[tree]):
                    moved = np.uint64(0)
                    for lane in range(np.uint64(_BLOCK)):
                        node = at[lane]
                        right = inputs[origin + links[node] + lane] > limits[node + one]
                        at[lane] = (np.uint64(links[node + two]) + np.uint64(right)) * four
                        moved |= at[lane] ^ node
                    if not moved:
                        break
                lanes = np.uint64(min(_BLOCK, len(x) - block * _BLOCK))
                for output in range(np.uint64(value.shape[1])):
                    target = np.uint64(column[tree]) + output
                    for lane in range(lanes):
                        leaf = links[at[lane] + three]
                        result[np.uint64(block * _BLOCK) + lane, target] += value[leaf, output]
