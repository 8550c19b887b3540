"""What the jobs that learn share: reading a survey, a validation scheme and a recipe."""

from dataclasses import dataclass

from ..dates import order_in_time
from ..errors import InputError
from ..feedback import Feedback
from ..io.layers import Layer
from ..learners.splits import Scheme
from ..learners.survey import Survey
from ..learners.target import read_target


@dataclass
class SurveyParameters:
    """The parameters of the same names in the toolbox."""

    layer: Layer
    target: str
    features: list[str]
    hazard_fields: list[str]
    states: str | None
    task: str
    group: str | None
    categories: list[str]
    weight: str | None
    time: str | None
    ratio_scale: str
    threshold: float | None
    validation: str
    folds: int
    repeats: int
    test_share: float
    block_size: float | None
    seed: int

    @property
    def scheme(self) -> Scheme:
        """How to hold rows out."""
        # Damage history carries a held-out event's damage into the later rows' features.
        in_time = self.validation == "auto" and self.time and self._uses_history
        return Scheme(
            "walk_forward" if in_time else self.validation,
            self.folds,
            self.repeats,
            self.test_share,
            self.block_size,
            self.seed,
        )

    @property
    def _uses_history(self) -> bool:
        made = self.layer.metadata.get("from_damage", [])
        return any(self.layer.field(name) in made for name in self.features)

    def survey(self, feedback: Feedback) -> Survey:
        """The usable rows."""
        layer = self.layer
        hazards, categories, features = (
            [layer.field(name) for name in names]
            for names in (self.hazard_fields, self.categories, self.features)
        )
        names = list(dict.fromkeys(hazards + features + categories))
        if self._uses_history and self.validation == "auto" and not self.time:
            raise InputError(
                "A feature from 'damagehistory' needs TIME, so that later events are held out."
            )
        if layer.field(self.target) in names:
            raise InputError(f"'{self.target}' is the TARGET, so it cannot be a feature too.")
        target, group, time = (
            layer.column(name) if name else None for name in (self.target, self.group, self.time)
        )
        y, outcome = read_target(target, self.task, self.states, self.ratio_scale, self.threshold)
        return Survey.build(
            layer.frame(names),
            y,
            outcome,
            hazards,
            categories,
            layer.numbers(self.weight) if self.weight else None,
            group,
            layer.shapes.places if layer.is_located else None,
            None if time is None else order_in_time(time),
            feedback,
        )
