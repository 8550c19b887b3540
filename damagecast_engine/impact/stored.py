"""A prediction that was made earlier, with what is known of its model."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..models.model import Model
from ..models.outcomes import Outcome


@dataclass(frozen=True)
class StoredPrediction:
    """`predicted` has the form that models give. `ranks` holds the labels of states."""

    outcome: Outcome
    predicted: Floats
    ranks: Floats | None = None
    event_error: float | None = None
    model: str = ""
    limits: str = ""

    @classmethod
    def by(cls, model: Model, outcome: Outcome, predicted: Floats) -> "StoredPrediction":
        """A model's new prediction."""
        name, limits = (model.card.get(key, "") for key in ("name", "limits"))
        return cls(outcome, predicted, None, model.event_error, name, limits)

    @property
    def known(self) -> Floats:
        """The rows that have a prediction."""
        return np.isfinite(self.predicted.sum(axis=1))
