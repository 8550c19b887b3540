"""A roof classifier."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats, Integers
from ..models.steps import FUNCTIONS, Dense, require

UNKNOWN = "unknown"


@dataclass(frozen=True)
class RoofModel:
    """A timm network that describes a chip, and a linear `head` that classifies the description.

    `weights` is empty where the network keeps its published ones. A description whose cosine with
    every one of the class `means` is below `least_likeness` is of no roof that the model knows.
    """

    network: str
    size: int
    fitted: bool
    classes: list[str]
    head: Dense
    means: Floats
    least_likeness: float
    weights: dict[str, Floats] = field(default_factory=dict)
    card: dict[str, Any] = field(default_factory=dict)

    def check(self) -> None:
        """Raise ValueError unless the parts fit together."""
        require(28 <= self.size <= 1024 and self.means.ndim == 2, "a wrong size of chip")
        require(
            self.head.width(self.means.shape[1]) == len(self.classes) > 1,
            "a wrong number of classes",
        )
        require(len(self.means) == len(self.classes), "uneven class means")

    def chances(self, descriptions: Floats) -> Floats:
        """Each class's probability."""
        return FUNCTIONS["softmax"](self.head(descriptions))

    def is_strange(self, descriptions: Floats) -> Integers:
        """The chips that look like none of the classes, such as trees or bare ground."""
        return likeness(descriptions, self.means) < self.least_likeness


def likeness(descriptions: Floats, means: Floats) -> Floats:
    """The cosine between each description and the nearest class's mean."""
    unit = [
        each / np.maximum(np.linalg.norm(each, axis=1, keepdims=True), 1e-12)
        for each in (descriptions, means)
    ]
    return (unit[0] @ unit[1].T).max(axis=1)
