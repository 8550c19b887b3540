"""A set of published curves, and the model that applies them to a user's building classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..limits import CATEGORIES, STATES, require_at_most
from ..models.curves import Curve, Curves
from ..models.encoding import Block, Lookup, cell_key
from ..models.inputs import CATEGORY, FLOOR, NUMBER, Input
from ..models.model import Model
from ..models.outcomes import Outcome, Ratio, States
from ..names import canonical
from .measures import Measure

ANY_OTHER = "*"
_ROUNDING = 2e-4
_FLOOR = Input(FLOOR, NUMBER, "m", "Height of the first floor above the ground in m", needed=True)


@dataclass(frozen=True)
class Published:
    """A curve, its measure, and where each of its points stands in the file."""

    curve: Curve
    measure: Measure
    places: Sequence[str] = ()

    def checked(self) -> Curve:
        """The curve with its points in order, or an error that names the faulty one."""
        curve = self.curve
        if curve.distributions:
            if not all(0 < a < np.inf and 0 < b < np.inf for _, a, b in curve.distributions):
                raise InputError(f"The curve '{curve.name}' needs medians and spreads above zero.")
            return curve
        order = np.argsort(curve.x, kind="stable")
        x, y = np.asarray(curve.x, float)[order], np.asarray(curve.y, float)[order]
        faults = {
            "has a blank": ~np.isfinite(x + y.sum(axis=1)),
            "lies outside 0 to 1": ((y < 0) | (y > 1 + _ROUNDING)).any(axis=1),
            "repeats a hazard value": np.diff(x, prepend=-np.inf) == 0,
            "falls": (np.diff(y, axis=0, prepend=0) < -_ROUNDING).any(axis=1),
        }
        for fault, rows in faults.items():
            if rows.any():
                place = (
                    self.places[order[rows.argmax()]] if self.places else f"{x[rows.argmax()]:g}"
                )
                raise InputError(f"The curve '{curve.name}' {fault} at {place}.")
        y = np.maximum.accumulate(y)
        if x[0] > curve.harmless and not curve.above_floor:
            x, y = np.r_[curve.harmless, x], np.vstack([np.zeros(y.shape[1]), y])
        return replace(curve, x=x.tolist(), y=y.tolist())


@dataclass(frozen=True)
class CurveSet:
    """Fragility curves for the `states` above none, or without states curves of a damage ratio."""

    curves: list[Published]
    states: list[str] = field(default_factory=list)
    card: dict[str, Any] = field(default_factory=dict)

    def only(self, measure: Measure) -> "CurveSet":
        """The curves of one measure."""
        kept = [each for each in self.curves if each.measure.name == measure.name]
        if not kept:
            found = sorted({each.measure.label for each in self.curves})
            raise InputError(f"No curve uses {measure.label}. They use {listing(found)}.")
        return replace(self, curves=kept)

    def model(self, classes: Sequence[Sequence[str]] = (), class_field: str = "class") -> Model:
        """`classes` pairs the user's classes with curves. Without it, classes are the curves' names."""
        require_at_most(CATEGORIES, len(self.curves), "curves")
        require_at_most(STATES, len(self.states) + 1, "damage states")
        if not self.curves:
            raise InputError("The file holds no curves.")
        names = [each.curve.name for each in self.curves]
        for_all = not classes and len(names) == 1
        chosen = self._chosen(classes or [[ANY_OTHER if for_all else name, name] for name in names])
        used = sorted(set(chosen.values()))
        curves = [self.curves[index].checked() for index in used]

        measures = {self.curves[index].measure.name: self.curves[index].measure for index in used}
        inputs = [each for measure in measures.values() for each in measure.inputs()]
        inputs += [_FLOOR] * any(curve.above_floor for curve in curves)
        column = {each.name: at for at, each in enumerate(inputs, 1)}
        columns = [
            [column[c.measure], column[c.measure] + 1, column[_FLOOR.name] if c.above_floor else -1]
            for c in curves
        ]
        number = {index: position for position, index in enumerate(used)}
        other = number[chosen.pop(ANY_OTHER)] if ANY_OTHER in chosen else np.nan
        table = np.array([*(number[index] for index in chosen.values()), other, other], float)[
            :, None
        ]
        by_class = Lookup(class_field if chosen else inputs[0].name, list(chosen), table)
        blocks = [by_class, *(Block(each.name) for each in inputs)]
        if chosen:
            if class_field in column:
                raise InputError(f"CLASS_FIELD cannot be '{class_field}', which the curves use.")
            values = list(chosen) if np.isnan(other) else []
            inputs.append(Input(class_field, CATEGORY, values=values, needed=True))

        outcome: Outcome = Ratio()
        if self.states:
            members = [[str(rank)] for rank in range(len(self.states) + 1)]
            outcome = States(["none", *self.states], members, [0.5] * len(self.states))
        card = {
            "method": "Published curves",
            "curves": [curve.name for curve in curves],
            **self.card,
        }
        if for_all:
            card["caution"] = (
                f"The curve '{names[0]}' is applied to every row. If some are other kinds of "
                "building, import it again with CLASSES."
            )
        return Model(inputs, blocks, Curves.of(curves, columns), outcome, card=card)

    def _chosen(self, classes: Sequence[Sequence[str]]) -> dict[str, int]:
        """Each class's curve."""
        by_name: dict[str, list[int]] = {}
        for index, each in enumerate(self.curves):
            by_name.setdefault(canonical(each.curve.name), []).append(index)
        chosen: dict[str, int] = {}
        for own, name in classes:
            found = by_name.get(canonical(name), [])
            if not found:
                known = listing(dict.fromkeys(each.curve.name for each in self.curves))
                raise InputError(f"CLASSES names the curve '{name}', but the curves are {known}.")
            if len(found) > 1:
                measures = listing(self.curves[index].measure.label for index in found)
                raise InputError(
                    f"There are curves named '{name}' for {measures}. Choose a MEASURE."
                )
            if chosen.setdefault(cell_key(canonical(own)), found[0]) != found[0]:
                raise InputError(f"CLASSES gives the class '{own}' two curves.")
        return chosen
