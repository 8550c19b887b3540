"""Losses over return periods, and damage ratios from damaged components."""

import numpy as np

from ..arrays import Floats


def annual_loss(losses: Floats, periods: Floats) -> Floats:
    """The area under loss against yearly chance, by trapezoids. `losses` has a column a period.

    Events rarer than the longest period cost as much as it does, and those more frequent than the
    shortest cost nothing.
    """
    order = np.argsort(-periods)
    chances, losses = 1 / periods[order], losses[:, order]
    return chances[0] * losses[:, 0] + np.trapezoid(losses, chances, axis=1)


def component_damage(observed: Floats, cost_shares: Floats) -> Floats:
    """Each sub-component's observed ratio times its share of the cost (Paulik et al. 2024, eq. 1).

    Summing them gives a component's ratio, and the building's (eq. 2). A part that a building
    does not have needs no observation.
    """
    return np.where(cost_shares == 0, 0, observed * cost_shares)
