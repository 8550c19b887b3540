"""The kinds of hazard, and what their values and gaps mean."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..columns import is_nodata
from ..errors import InputError
from ..units import UNITS

VALUE, DRY, UNKNOWN, OUTSIDE, NO_GEOMETRY = range(5)
STATUS_NAMES = ("value", "dry", "unknown", "outside", "no geometry")


@dataclass(frozen=True)
class Quantity:
    """A kind of hazard. `most` is a value, in the first base unit, that nature never reaches."""

    name: str
    label: str
    base_units: tuple[str, ...]
    most: float

    @property
    def is_water(self) -> bool:
        """Whether a gap in the data usually means dry ground."""
        return self.name.startswith("water")

    def scale(self, unit: str | None) -> tuple[float, str]:
        """The factor from `unit` to the toolbox's unit, and that unit."""
        if unit is None:
            return 1.0, self.base_units[0] if self.base_units else ""
        base, factor = UNITS[unit]
        if self.base_units and base not in self.base_units:
            fitting = ", ".join(name for name in UNITS if UNITS[name][0] in self.base_units)
            raise InputError(f"'{unit}' is not a unit of {self.name}. Set UNIT to {fitting}.")
        return factor, base

    def is_gap(self, raw: Floats) -> Mask:
        """NaN, and the markers that files use for nodata without declaring them."""
        if self.name == "other":
            return ~(np.abs(raw) < 1e30) | (raw == -9999)
        return is_nodata(raw, signed=self.base_units == ("m",))

    def check(self, values: Floats, unit: str, statistic: str) -> None:
        """Refuse values that only a wrong unit explains. A sum can be of any size."""
        if statistic != "sum" and (values > self.most).any():
            raise InputError(
                f"A {self.label.lower()} of {np.nanmax(values):g} {unit} is not possible. "
                "Set UNIT to the unit of the hazard layer."
            )


QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity("water_depth", "Water depth", ("m",), 300),
        Quantity("water_level", "Water level", ("m",), 9000),
        Quantity("gust", "Gust", ("m/s",), 150),
        Quantity("sustained_wind", "Sustained wind", ("m/s",), 120),
        Quantity("shaking", "Shaking", ("g", "m/s"), 12),
        Quantity("other", "Hazard", (), np.inf),
    )
}
HEIGHT = Quantity("height", "Height", ("m",), 9000)


@dataclass(frozen=True)
class Reading:
    """How to read a hazard layer: what it holds, in which unit, and what a gap means."""

    quantity: Quantity = QUANTITIES["other"]
    factor: float = 1.0
    nodata: str = "auto"

    @property
    def gap_is_zero(self) -> bool:
        """Whether a gap counts as a value of zero. A level of zero would not mean dry."""
        if self.quantity.name == "water_level":
            return False
        return self.nodata == "zero" or (self.nodata == "auto" and self.quantity.is_water)

    @property
    def gap_status(self) -> int:
        """The status of a building that has only gaps under it."""
        if self.quantity.is_water and self.nodata != "unknown":
            return DRY
        return VALUE if self.gap_is_zero else UNKNOWN

    def clean(self, raw: Floats, scale: float = 1.0, offset: float = 0.0) -> Floats:
        """Values in the toolbox's unit, with NaN in the gaps."""
        values = np.multiply(raw, scale * self.factor, dtype=float)
        if offset:
            values += offset * self.factor
        if self.quantity.name == "water_depth":
            np.maximum(values, 0, out=values)  # Level minus ground is negative on dry land.
        np.putmask(values, self.quantity.is_gap(raw), np.nan)
        return values


@dataclass(frozen=True)
class Joined:
    """A hazard value and a status for each building."""

    values: Floats
    status: Integers

    def relative_to(self, reference: Floats, quantity: Quantity) -> Floats:
        """Water above a height, or any other hazard as a multiple of a design value."""
        if quantity.name == "water_depth":
            return self.values - reference
        if quantity.name == "water_level":
            return np.where(self.status == DRY, 0, np.maximum(self.values - reference, 0))
        return self.values / np.where(reference > 0, reference, np.nan)
