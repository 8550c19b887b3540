"""A learned model joined to published curves."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .steps import Step, require


@dataclass(frozen=True)
class WithPrior(Step):
    """The curves decide where the survey is thin, and the learned model where it is rich.

    `trust` gives the learned model's share, by how many rows the building's class had. `hazards`
    gives each hazard over its typical value, of which the largest is the strength. Along `weak`,
    the range of the survey's lowest strengths, the result may rise ever further above the curves. Along
    `strong`, its highest, it is lifted ever closer to them. Every part rises with hazard, so the
    whole does.
    """

    learned: Step
    curves: Step
    trust: Step
    hazards: Step
    weak: Floats
    strong: Floats

    def __call__(self, x: Floats) -> Floats:
        prior, strength = self.curves(x), self.hazards(x).max(axis=1, keepdims=True)
        trust = np.where(np.isnan(prior), 1, self.trust(x))
        prior = np.nan_to_num(prior)
        result = trust * self.learned(x).clip(0, 1) + (1 - trust) * prior
        room, lift = (np.interp(strength, knots, [0, 1]) ** 2 for knots in (self.weak, self.strong))
        return np.maximum(np.minimum(result, prior + room), prior * lift) * (strength > 0)

    def width(self, columns: int) -> int:
        width = self.learned.width(columns)
        require(self.curves.width(columns) == width, "a prior with other states")
        require(
            self.trust.width(columns) == 1 and self.hazards.width(columns), "a prior without hazard"
        )
        for knots in (self.weak, self.strong):
            require(knots.shape == (2,) and knots[0] < knots[1], "a range without width")
        return width
