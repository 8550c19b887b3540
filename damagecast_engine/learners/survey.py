"""Observed damage with its features, ready to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..columns import holds_numbers, labels, numbers
from ..errors import InputError, listing
from ..feedback import SILENT, Feedback
from ..limits import FEATURES, require_at_most
from ..models.inputs import CATEGORY, HAZARD, NUMBER, Column, Labels, is_blank, read_column
from ..models.outcomes import Outcome, States

_FEWEST_ROWS = 10
_ODD_SHARE = 0.1


@dataclass(frozen=True)
class Survey:
    """`y` holds ranks, or ratios from 0 to 1. `rows` says where each row came from."""

    columns: dict[str, Column]
    kinds: dict[str, str]
    y: Floats
    outcome: Outcome
    weights: Floats
    rows: Integers
    groups: Labels | None = None
    places: Floats | None = None
    times: Floats | None = None

    @classmethod
    def build(
        cls,
        features: pd.DataFrame,
        y: Floats,
        outcome: Outcome,
        hazards: Sequence[str] = (),
        categories: Sequence[str] = (),
        weights: Floats | None = None,
        groups: pd.Series | None = None,
        places: Floats | None = None,
        times: Floats | None = None,
        feedback: Feedback = SILENT,
    ) -> "Survey":
        """A survey of the rows that have observed damage, known hazard and some weight."""
        require_at_most(FEATURES, features.shape[1], "features")
        if not features.shape[1]:
            raise InputError("Choose at least one field in FEATURES or HAZARD_FIELDS.")
        kinds = {
            name: HAZARD if name in hazards else CATEGORY if name in categories else kind_of(column)
            for name, column in features.items()
        }
        columns = {name: read_column(features[name], kind) for name, kind in kinds.items()}
        weights = np.ones(len(y)) if weights is None else weights
        if (weights < 0).any():
            raise InputError(f"A weight cannot be negative, as {np.nanmin(weights):g} is.")
        named = None if groups is None else Labels(*labels(groups))
        lacking = {"observed damage": np.isnan(y), "weight": ~(weights > 0)}
        lacking |= {f"'{name}'": is_blank(columns[name]) for name in hazards}
        lacking |= {"group": named.codes < 0} if named else {}
        lacking |= {} if times is None else {"time": np.isnan(times)}
        for what, rows in lacking.items():
            if rows.all():
                raise InputError(f"No row has a value for {what}.")
            if rows.any():
                feedback.warn(f"{rows.sum():,} rows have no {what}, and are left out.")
        usable = np.flatnonzero(~np.any(list(lacking.values()), axis=0))
        survey = cls(columns, kinds, y, outcome, weights, np.arange(len(y)), named, places, times)
        survey = survey.take(usable)
        survey._require_learnable(feedback)
        survey._require_intensities(feedback)
        return replace(survey, weights=survey.weights / survey.weights.mean())

    def _require_learnable(self, feedback: Feedback) -> None:
        if len(self) < _FEWEST_ROWS:
            raise InputError(
                f"A model needs {_FEWEST_ROWS} usable rows, and there are {len(self)}."
            )
        if np.ptp(self.y) == 0:
            raise InputError("Every usable row has the same damage, so there is nothing to learn.")
        if blank := [name for name, column in self.columns.items() if is_blank(column).all()]:
            raise InputError(f"Leave out the fields that are blank in every row: {listing(blank)}.")
        if isinstance(self.outcome, States):
            for rank, name in enumerate(self.outcome.names):
                if rank not in self.y:
                    feedback.warn(f"No row is in the state '{name}', so it is never predicted.")

    def _require_intensities(self, feedback: Feedback) -> None:
        """Every model predicts no damage where no hazard is above zero."""
        hazards = {name: np.asarray(self.columns[name]) for name in self.hazards}
        advice = "HAZARD_FIELDS is for intensities that start at 0, such as wind or depth"
        for name, values in hazards.items():
            if np.ptp(values) and np.corrcoef(values, self.y)[0, 1] < -0.2:
                feedback.warn(
                    f"Damage falls as '{name}' rises. {advice}; a distance belongs in FEATURES."
                )
        if not hazards:
            return
        strongest = np.max(list(hazards.values()), axis=0)[self.y > 0]
        problem = (
            f"{(strongest <= 0).sum():,} of the {len(strongest):,} damaged rows have no hazard above "
            f"0 in {listing(hazards)}, and a model would predict no damage for them. {advice}; a log "
            "or a standard score belongs in FEATURES."
        )
        if (strongest <= 0).all() or (strongest < 0).mean() > 0.5:
            raise InputError(problem)
        if (strongest <= 0).mean() > _ODD_SHARE:
            feedback.warn(problem)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def hazards(self) -> list[str]:
        """The names of the hazard features."""
        return [name for name, kind in self.kinds.items() if kind == HAZARD]

    @property
    def targets(self) -> Floats:
        """The observations in the form of a perfect prediction."""
        return self.outcome.targets(self.y)

    @property
    def average(self) -> Floats:
        """The naive prediction: the share that reached each state, or the mean ratio."""
        return np.average(self.targets, axis=0, weights=self.weights)

    @property
    def strata(self) -> Integers:
        """The states, or for a ratio the typhoon paper's bands: none, to 1%, 10%, 50% and above."""
        if isinstance(self.outcome, States):
            return self.y.astype(int)
        return np.searchsorted([9e-7, 0.01, 0.1, 0.5], self.y)

    def take(self, rows: Integers) -> "Survey":
        """Some rows."""
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()},
            y=self.y[rows],
            weights=self.weights[rows],
            rows=self.rows[rows],
            groups=None if self.groups is None else self.groups[rows],
            places=None if self.places is None else self.places[rows],
            times=None if self.times is None else self.times[rows],
        )

    def sample(self, most: int, seed: int = 0) -> "Survey":
        """At most this many rows, drawn at random."""
        if len(self) <= most:
            return self
        return self.take(
            np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False))
        )

    def only(self, names: Sequence[str]) -> "Survey":
        """Some features, in their order here."""
        kinds = {name: kind for name, kind in self.kinds.items() if name in names}
        return replace(self, columns={name: self.columns[name] for name in kinds}, kinds=kinds)


def kind_of(column: pd.Series) -> str:
    """Whether a feature holds numbers or categories."""
    if holds_numbers(column):
        return NUMBER
    codes, names = labels(column)
    numeric = ~np.isnan(pd.to_numeric(names, errors="coerce"))
    if numeric.sum() > 10 and numeric[codes[codes >= 0]].mean() > 0.8:
        # Years with a few "unknown" among them would make useless categories.
        try:
            numbers(column)
        except InputError as error:
            advice = "Set such values to NULL with 'preparesurvey', or list it in CATEGORIES."
            raise InputError(f"{error} {advice}") from None
    return CATEGORY
