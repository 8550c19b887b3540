"""The measures of hazard that curves use, and the model inputs that stand for them."""

import re
from dataclasses import dataclass

from ..errors import InputError
from ..models.inputs import HAZARD, NUMBER, Input
from ..units import conversion, recognise


@dataclass(frozen=True)
class Measure:
    """`usual_most` is a value that few events pass, against which a layer's unit is checked."""

    stem: str
    label: str
    unit: str
    usual_most: float

    @property
    def name(self) -> str:
        """The input's name, which ends in its unit."""
        return f"{self.stem}_{self.unit.replace('/', '')}".rstrip("_")

    def factor(self, unit: str | None) -> float:
        """From a curve's unit to the toolbox's."""
        if unit is None and self.unit:
            raise InputError(
                f"The curves do not say which unit {self.label} is in. Set UNIT, or end the "
                f"column's name in it, as in {self.name}."
            )
        return conversion(unit, self.unit) if unit and self.unit else 1.0

    def inputs(self) -> tuple[Input, Input]:
        """The hazard itself, and the optional standard deviation of its log."""
        described = f"{self.label} in {self.unit}" if self.unit else self.label
        usual = [0, self.usual_most] if self.usual_most else []
        hazard = Input(self.name, HAZARD, self.unit, described, usual=usual, aliases=[self.label])
        spread = f"Standard deviation of the log of {self.label}"
        return hazard, Input(f"{self.stem}_sigma", NUMBER, "", spread, optional=True)


DEPTH = Measure("depth", "Water depth above the ground", "m", 8)
_NAMED = {
    "pga": Measure("pga", "PGA", "g", 2),
    "pgv": Measure("pgv", "PGV", "m/s", 2),
    "mmi|intensity": Measure("mmi", "MMI", "", 12),
    "depth|inundation": DEPTH,
    "sustained": Measure("wind", "Sustained wind", "m/s", 65),
    "gust": Measure("gust", "Peak gust", "m/s", 70),
    "wind": Measure("wind", "Sustained wind", "m/s", 65),
}


def spectral(period: float) -> Measure:
    """Spectral acceleration at a period in seconds."""
    digits = f"{period:.1f}" if round(period, 1) == period else f"{period:g}"
    return Measure(f"sa{digits.replace('.', '')}", f"SA({digits})", "g", 4)


def measure_in(text: str) -> Measure | None:
    """The measure that a name such as "SA(0.3)", "sa03_g" or "Depth (ft)" stands for."""
    text = text.casefold().strip()
    if found := re.match(r"p?sa[ _(]*(\d+)(?:[.p](\d+))?", text):
        whole, fraction = found.groups()
        # Without a point, "03" and "10" are tenths, as ShakeMap writes them.
        tenths = fraction is None and len(whole) > 1 and "(" not in text[: found.end()]
        return spectral(float(f"{whole[0]}.{whole[1:]}" if tenths else f"{whole}.{fraction or 0}"))
    return next((measure for words, measure in _NAMED.items() if re.search(words, text)), None)


def required_measure(text: str) -> Measure:
    """Like `measure_in`, but an unknown measure becomes an input of its own name, as it is."""
    stem = re.sub(r"\W+", "_", text.casefold()).strip("_")
    return measure_in(text) or Measure(stem, text, "", 0)


def unit_in_header(header: str) -> str | None:
    """The unit in a name such as "depth_ft", "Depth (ft)" or "median_g_DS1"."""
    words = re.split(r"[_ ()\[\]]+", header.strip())[1:]
    return next(filter(None, map(recognise, reversed(words))), None)
