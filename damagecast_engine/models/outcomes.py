"""What a model predicts: ordered damage states, or a damage ratio.

Either way a prediction is a matrix between 0 and 1: the chance of reaching each state above the
lowest, or the one ratio.
"""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Integers
from ..errors import InputError, listing
from ..limits import STATES
from ..names import canonical
from .bands import Bands
from .steps import require


@dataclass(frozen=True)
class States:
    """`members` holds the survey's values in each state.

    A row's label is the highest state whose chance of being reached passes its cut-off, or
    without `cutoffs` the likeliest state.
    """

    names: list[str]
    members: list[list[str]] = field(default_factory=list)
    cutoffs: list[float] = field(default_factory=list)

    @property
    def width(self) -> int:
        """The columns of a prediction."""
        require(2 <= len(set(self.names)) == len(self.names) <= STATES, "a wrong number of states")
        require(len(self.cutoffs) in (0, len(self.names) - 1), "a wrong number of cut-offs")
        return len(self.names) - 1

    def targets(self, ranks: Floats) -> Floats:
        """Observations in the form of a perfect prediction."""
        return (ranks[:, None] > np.arange(self.width)).astype(float)

    def ranks(self, reached: Floats) -> Integers:
        """Each row's label as a rank from 0, or -1 where there is no prediction."""
        if self.cutoffs:
            ranks = np.zeros(len(reached), int)
            for state, cutoff in enumerate(self.cutoffs):
                ranks[reached[:, state] >= cutoff] = state + 1
        else:
            ranks = probabilities(reached).round(6).argmax(axis=1)
        return np.where(np.isnan(reached[:, 0]), -1, ranks)


def probabilities(reached: Floats) -> Floats:
    """The chance of each state, from the chances of reaching each."""
    return np.abs(np.diff(reached, axis=1, prepend=1, append=0))


def reaching(chances: Floats) -> Floats:
    """The inverse of `probabilities`."""
    return np.cumsum(chances[:, :0:-1], axis=1)[:, ::-1]


@dataclass(frozen=True)
class Ratio:
    """`scale` is the value of total damage, 1 or 100. `threshold` is a share, from 0 to 1."""

    scale: float = 1.0
    threshold: float = 0.1
    bands: Bands | None = None

    @property
    def width(self) -> int:
        """The columns of a prediction."""
        require(self.scale in (1, 100), "a ratio that ends at neither 1 nor 100")
        if self.bands:
            self.bands.check()
        return 1

    def targets(self, ratios: Floats) -> Floats:
        """Observations in the form of a perfect prediction."""
        return ratios[:, None]


Outcome = States | Ratio


def threshold_share(threshold: float | None, scale: float, default: float) -> float:
    """A threshold on a ratio's own scale, as a share."""
    if threshold is not None and threshold > scale:
        raise InputError(f"THRESHOLD is {threshold:g}, but this ratio runs from 0 to {scale:g}.")
    return default if threshold is None else threshold / scale


def damage_column(outcome: Outcome, state: str | None) -> int:
    """The column of a prediction that counts as damaged: this state or worse, by default any."""
    if not state or isinstance(outcome, Ratio):
        return 0
    names = [canonical(name) for name in outcome.names[1:]]
    if canonical(state) not in names:
        raise InputError(
            f"STATE is '{state}', but the damage states are {listing(outcome.names[1:])}."
        )
    return names.index(canonical(state))
