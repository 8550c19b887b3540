"""What the two hazard joins share: reading the unit, and writing and explaining the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..columns import measurements
from ..feedback import Feedback
from ..hazard.quantities import (
    DRY,
    OUTSIDE,
    QUANTITIES,
    STATUS_NAMES,
    UNKNOWN,
    VALUE,
    Joined,
    Reading,
)
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..names import class_names
from ..units import as_named, base_unit, unit_in_name


@dataclass
class HazardFields:
    """The parameters of a join that do not depend on the kind of hazard layer."""

    layer: Layer
    output: LayerOutput
    feedback: Feedback
    output_field: str
    statistic: str
    quantity: str
    unit: str
    nodata: str
    relative_to: str | None
    relative_unit: str
    status_field: str | None

    def reading(self, declared_unit: str | None) -> Reading:
        """Check the names, and settle the unit: the user's, or else the one the layer declares."""
        self.layer.require_free([self.output_field], "OUTPUT_FIELD")
        if self.relative_to:
            self.layer.field(self.relative_to)
            self.layer.require_free([self._relative_field], "OUTPUT_FIELD")
        if self.status_field:
            self.layer.require_free([self.output_field, self.status_field], "STATUS_FIELD")
        quantity = QUANTITIES[self.quantity]
        # Rain in mm or a population must not be rescaled because a file mentions a unit,
        # unless the new field's name asks for a unit of the same kind.
        named = base_unit(unit_in_name(self.output_field))
        if not quantity.base_units and base_unit(declared_unit) != named:
            declared_unit = None
        self._unit = declared_unit if self.unit == "auto" else self.unit
        factor, self._base = quantity.scale(self._unit)
        if self._base:
            self.feedback.info(f"Reading the hazard in {self._unit or self._base}.")
        return Reading(quantity, factor, self.nodata)

    @property
    def _relative_field(self) -> str:
        return f"{self.output_field}_rel"

    def write(self, joined: Joined, more: Sequence[Field] = ()) -> dict[str, int]:
        """Write the fields, and count the buildings that got no ordinary value."""
        quantity = QUANTITIES[self.quantity]
        unit = "" if self.statistic == "coverage" else self._base
        quantity.check(joined.values, unit, self.statistic)
        to_named, unit = as_named(self.output_field, unit)
        values = joined.values * to_named
        alias = f"{quantity.label if quantity.base_units else self.output_field}, {self.statistic}"
        fields = [Field.real(self.output_field, f"{alias} ({unit})" if unit else alias, values)]
        if self.relative_to:
            own_unit = self._unit if self.relative_unit == "same" else self.relative_unit
            factor, base = quantity.scale(own_unit)
            self.feedback.info(
                f"Reading '{self.relative_to}' in {own_unit or base or 'that unit'}."
            )
            reference = measurements(self.layer.column(self.relative_to)) * factor
            relative = joined.relative_to(reference, quantity)
            alias = f"{quantity.label} / {self.relative_to}"
            if quantity.is_water:
                alias, relative = f"Water above {self.relative_to} ({unit})", relative * to_named
            fields.append(Field.real(self._relative_field, alias, relative))
        fields += [*more, *self.status(joined)]
        ramp = "water" if quantity.is_water else "intensity"
        self.output.append(
            self.layer, fields, styles.graduated(self.output_field, values, ramp, unit)
        )
        return self.counts(joined)

    def write_shares(self, shares: Mapping[str, Floats]) -> dict[str, int]:
        """Write a field for each class, with the share of each row that it covers."""
        names = class_names(self.output_field, shares)
        self.layer.require_free(names, "OUTPUT_FIELD")
        fields = [
            Field.real(name, f"Share of {each}", shares[each])
            for name, each in zip(names, shares, strict=True)
        ]
        first = next(iter(shares.values()), np.full(len(self.layer), np.nan))
        self.output.append(
            self.layer, fields, styles.graduated(names[0], first, "measure") if names else None
        )
        return self.counts(Joined(first, np.where(np.isnan(first), OUTSIDE, VALUE)))

    def status(self, joined: Joined) -> list[Field]:
        """The status field, if one was asked for."""
        name = self.status_field
        return [Field.text(name, "", joined.status, STATUS_NAMES)] if name else []

    def counts(self, joined: Joined) -> dict[str, int]:
        """Log and return how many buildings are dry, unknown and outside."""
        counts = np.bincount(joined.status, minlength=len(STATUS_NAMES)).tolist()
        rows = f"of {len(joined.status):,} rows"
        if counts[DRY]:
            self.feedback.info(f"{counts[DRY]:,} {rows} are dry.")
        if counts[UNKNOWN]:
            self.feedback.warn(f"{counts[UNKNOWN]:,} {rows} lie on nodata, and are left NULL.")
        if counts[OUTSIDE]:
            self.feedback.warn(
                f"{counts[OUTSIDE]:,} {rows} lie outside the hazard layer, and are left NULL."
            )
        return {"DRY": counts[DRY], "UNKNOWN": counts[UNKNOWN], "OUTSIDE": counts[OUTSIDE]}
