"""The arithmetic that models are made of. Each step maps a matrix of rows to another.

A model file holds a tree of these as plain numbers, so it predicts the same whatever becomes of
the library that fitted it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers


def require(condition: object, what: str) -> None:
    """Refuse a model whose parts do not fit together."""
    if not condition:
        raise ValueError(what)


@dataclass(frozen=True)
class Step:
    """A function of each row."""

    def __call__(self, x: Floats) -> Floats:
        raise NotImplementedError

    def width(self, columns: int) -> int:
        """How many columns come out, after checking that the step can take this many."""
        raise NotImplementedError


@dataclass(frozen=True)
class Chain(Step):
    """Steps in turn."""

    steps: list[Step]

    def __call__(self, x: Floats) -> Floats:
        for step in self.steps:
            x = step(x)
        return x

    def width(self, columns: int) -> int:
        for step in self.steps:
            columns = step.width(columns)
        return columns


@dataclass(frozen=True)
class Stack(Step):
    """The results of several steps, side by side."""

    parts: list[Step]

    def __call__(self, x: Floats) -> Floats:
        return np.hstack([part(x) for part in self.parts])

    def width(self, columns: int) -> int:
        require(self.parts, "an empty stack")
        return sum(part.width(columns) for part in self.parts)


@dataclass(frozen=True)
class Blend(Step):
    """The weighted sum of several steps' results."""

    parts: list[Step]
    weights: list[float]

    def __call__(self, x: Floats) -> Floats:
        pairs = zip(self.parts, self.weights, strict=True)
        return np.sum([weight * part(x) for part, weight in pairs], axis=0)

    def width(self, columns: int) -> int:
        widths = {part.width(columns) for part in self.parts}
        require(len(widths) == 1 and len(self.parts) == len(self.weights), "an uneven blend")
        return widths.pop()


@dataclass(frozen=True)
class Select(Step):
    """Some columns."""

    columns: Integers

    def __call__(self, x: Floats) -> Floats:
        return x[:, self.columns]

    def width(self, columns: int) -> int:
        chosen = self.columns
        require(chosen.ndim == 1 and chosen.dtype.kind == "i", "a selection of no columns")
        require(((chosen >= 0) & (chosen < columns)).all(), "a column that does not exist")
        return len(chosen)


@dataclass(frozen=True)
class Rescale(Step):
    """(x - centre) / scale, with `fill` for blanks, held between `low` and `high` first."""

    fill: Floats
    centre: Floats
    scale: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, columns: int, **given: Floats | float) -> "Rescale":
        """A step that does only what is given."""
        neutral = {"fill": np.nan, "centre": 0.0, "scale": 1.0, "low": -np.inf, "high": np.inf}
        return cls(**{k: np.full(columns, v, float) for k, v in (neutral | given).items()})

    def __call__(self, x: Floats) -> Floats:
        x = np.where(np.isnan(x), self.fill, x)
        np.clip(x, self.low, self.high, out=x)
        x -= self.centre
        x /= self.scale
        return x

    def width(self, columns: int) -> int:
        parts = (self.fill, self.centre, self.scale, self.low, self.high)
        require(all(part.shape == (columns,) for part in parts), "a scale of the wrong length")
        require(np.isfinite(self.centre).all() and (self.scale != 0).all(), "a scale of zero")
        return columns


@dataclass(frozen=True)
class Blank(Step):
    """Makes a blank of one value, such as -999."""

    value: float

    def __call__(self, x: Floats) -> Floats:
        return np.where(x == self.value, np.nan, x)

    def width(self, columns: int) -> int:
        return columns


@dataclass(frozen=True)
class Dense(Step):
    """x @ weights + bias."""

    weights: Floats
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        return x @ self.weights + self.bias

    def width(self, columns: int) -> int:
        require(self.weights.shape == (columns, len(self.bias)), "weights of the wrong shape")
        require(np.isfinite(self.weights).all() and np.isfinite(self.bias).all(), "a blank weight")
        return len(self.bias)


@dataclass(frozen=True)
class Constant(Step):
    """The same values for every row."""

    values: list[float]

    def __call__(self, x: Floats) -> Floats:
        return np.tile(self.values, (len(x), 1))

    def width(self, columns: int) -> int:
        return len(self.values)


def _normalise(x: Floats) -> Floats:
    return x / x.sum(axis=1, keepdims=True)


def logistic(x: Floats) -> Floats:
    """1 / (1 + exp(-x)), without overflow."""
    return 1 / (1 + np.exp(-np.maximum(x, -700)))


FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda x: x,
    "logistic": logistic,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "log1p": np.log1p,
    "square": np.square,
    "square_root": lambda x: np.sqrt(np.maximum(x, 0)),
    "normalise": _normalise,
    "softmax": lambda x: _normalise(np.exp(x - x.max(axis=1, keepdims=True))),
}


@dataclass(frozen=True)
class Apply(Step):
    """One of `FUNCTIONS`."""

    function: str

    def __call__(self, x: Floats) -> Floats:
        return FUNCTIONS[self.function](x)

    def width(self, columns: int) -> int:
        require(self.function in FUNCTIONS, f"the unknown function '{self.function}'")
        return columns


@dataclass(frozen=True)
class Switch(Step):
    """Of three columns: the third where the first is above one half, and else the second."""

    def __call__(self, x: Floats) -> Floats:
        return np.where(x[:, :1] > 0.5, x[:, 2:], x[:, 1:2])

    def width(self, columns: int) -> int:
        require(columns == 3, "a switch without three inputs")
        return 1


def parts_of(step: Step) -> Iterator[Step]:
    """A step, and every step inside it."""
    yield step
    for inner in getattr(step, "steps", None) or getattr(step, "parts", ()):
        yield from parts_of(inner)
