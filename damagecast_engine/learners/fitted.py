"""What a learner hands back."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Floats
from ..models.encoding import Block
from ..models.steps import Dense, Step

Settings: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Fitted:
    """`importance` is each feature's share of the impurity that the trees' splits removed."""

    blocks: list[Block]
    predictor: Step
    importance: dict[str, float] = field(default_factory=dict)
    cutoffs: list[float] = field(default_factory=list)
    out_of_bag_loss: float | None = None


def to_reached(ranks: Floats, width: int) -> Dense:
    """From the chances of classes with these ranks to the chance of reaching each state."""
    return Dense((ranks[:, None] > np.arange(width)).astype(float), np.zeros(width))
