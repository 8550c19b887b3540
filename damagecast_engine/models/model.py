"""A damage model, of any learner or of published curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..feedback import SILENT, Feedback
from ..limits import FEATURES, MODEL_COLUMNS
from ..tasks import spread
from ..threads import slices, thread_map
from .encoding import Block, matrix_reader
from .inputs import CATEGORY, HAZARD, NUMBER, Column, Input, Labels, is_blank, read_column
from .notes import Notes
from .outcomes import Outcome
from .steps import Step, require

_ROWS_AT_ONCE = 4096
_ROWS_A_TILE = 32 * _ROWS_AT_ONCE
# Below this share of blanks in training, a model has not learned what a blank means.
_RARE_BLANKS = 0.02


@dataclass(frozen=True)
class Fade:
    """Takes damage to zero below the weakest hazard that damaged anything in training.

    Surveys cover only places that were hit. Strength is the largest of each hazard over its
    typical damaging value, so that no water does not erase what the wind did.
    """

    typical: dict[str, float]
    weakest: float

    @classmethod
    def fit(cls, damaging: Mapping[str, Floats]) -> "Fade":
        """From the hazards at the damaged rows."""
        typical = {
            name: float(np.median(values[values > 0])) if (values > 0).any() else 1.0
            for name, values in damaging.items()
        }
        strength = cls(typical, 1.0).strength(damaging)
        return cls(typical, float(strength[strength > 0].min(initial=1.0)))

    def strength(self, columns: Mapping[str, Any]) -> Floats:
        """How strong each row's strongest hazard is. NaN if any is unknown."""
        return np.max([columns[name] / value for name, value in self.typical.items()], axis=0)

    def factor(self, columns: Mapping[str, Any]) -> Floats:
        """What to multiply each row's prediction by."""
        return np.clip(self.strength(columns) / self.weakest, 0, 1) ** 2


@dataclass(frozen=True)
class Model:
    """`card` holds what users should know: provenance, settings, scores and limits.

    `event_error` is the standard deviation of the log of a whole event's true total over its
    predicted total.
    """

    inputs: list[Input]
    blocks: list[Block]
    predictor: Step
    outcome: Outcome
    fade: Fade | None = None
    event_error: float | None = None
    card: dict[str, Any] = field(default_factory=dict)

    def check(self) -> None:
        """Raise ValueError unless the parts fit together, which the compiled loops rely on."""
        kinds = {each.name: each.kind for each in self.inputs}
        require(0 < len(kinds) == len(self.inputs) <= FEATURES, "a wrong number of inputs")
        require(set(kinds.values()) <= {NUMBER, CATEGORY, HAZARD}, "an unknown kind of input")
        ranges = [pair for each in self.inputs for pair in each.familiar]
        require(all(len(pair) == 2 for pair in ranges), "a range without two ends")
        require(self.blocks and all(b.input in kinds for b in self.blocks), "an unknown input")
        plain = [block.input for block in self.blocks if type(block) is Block]
        require(all(kinds[name] != CATEGORY for name in plain), "a category used as a number")
        columns = sum(block.width for block in self.blocks)
        require(columns <= MODEL_COLUMNS, "too many columns")
        require(self.predictor.width(columns) == self.outcome.width, "the wrong number of outputs")
        require(0 < (self.event_error or 1) < 10, "an impossible event error")
        if self.fade:
            hazards = [kinds.get(name) == HAZARD for name in self.fade.typical]
            require(hazards and all(hazards), "an unknown hazard")
            require(min(self.fade.weakest, *self.fade.typical.values()) > 0, "a hazard of zero")

    def read(self, frame: pd.DataFrame) -> dict[str, Column]:
        """The inputs, from a table whose columns have their names."""
        present = [each for each in self.inputs if not each.optional or each.name in frame]
        return {each.name: read_column(frame[each.name], each.kind) for each in present}

    def predict(self, columns: Mapping[str, Column], feedback: Feedback = SILENT) -> Floats:
        """The chance of reaching each state, or the ratio from 0 to 1; NaN for no prediction."""
        read = matrix_reader(self.blocks, columns)
        parts = slices(len(next(iter(columns.values()))), _ROWS_AT_ONCE)
        result = np.empty((parts[-1].stop, self.outcome.width))

        def predict_part(part: slice) -> None:
            if part.stop:
                result[part] = np.minimum.accumulate(self.predictor(read(part)).clip(0, 1), axis=1)

        thread_map(predict_part, parts, feedback)
        if self.fade:
            result *= self.fade.factor(columns)[:, None]
        return result

    def predict_tiles(self, columns: Mapping[str, Column], feedback: Feedback = SILENT) -> Floats:
        """Like `predict`, in tiles that can go to a cluster."""
        parts = slices(len(next(iter(columns.values()))), _ROWS_A_TILE)
        tiles = [{name: column[part] for name, column in columns.items()} for part in parts]
        return np.vstack(spread(self.predict, tiles, feedback))

    def notes(
        self, columns: Mapping[str, Column], predicted: Floats, ignored: Sequence[str] = ()
    ) -> Notes:
        """Why a row has no prediction, or why its prediction deserves less trust."""
        notes = Notes(len(predicted))
        missing = np.isnan(predicted[:, 0])
        factor = self.fade.factor(columns) if self.fade and not ignored else np.ones(len(predicted))
        notes.add((factor > 0) & (factor < 1), "hazard weaker than any that did damage in training")
        # Nothing about a building casts doubt on "no hazard, no damage".
        doubtful = ~missing & (factor > 0)
        for each in (
            each for each in self.inputs if not each.optional and each.name not in ignored
        ):
            column, blank = columns[each.name], is_blank(columns[each.name])
            if each.kind == HAZARD or each.needed:
                notes.add(missing & blank, f"no prediction: {each.name} is unknown")
            elif each.blank_share < _RARE_BLANKS:
                notes.add(doubtful & blank, f"{each.name} is blank")
            if isinstance(column, Labels):
                unseen = np.append(each.unseen(column), False)[column.codes]
                notes.add(doubtful & unseen, f"{each.name} not seen in training")
                notes.add(
                    missing & unseen & each.needed, f"no prediction: {each.name} is not mapped"
                )
            else:
                notes.add(
                    doubtful & each.is_unfamiliar(column), f"{each.name} unlike training data"
                )
        return notes
