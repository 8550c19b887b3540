"""Units of hazard, and their conversion to metres, m/s and g."""

from .errors import InputError
from .names import canonical

KNOT = 1852 / 3600
GRAVITY = 9.80665

# Each unit's base unit, and its size in that.
UNITS = {
    "m": ("m", 1.0),
    "dm": ("m", 0.1),
    "cm": ("m", 0.01),
    "mm": ("m", 0.001),
    "km": ("m", 1000.0),
    "ft": ("m", 0.3048),
    "in": ("m", 0.0254),
    "mi": ("m", 1609.344),
    "nmi": ("m", 1852.0),
    "m/s": ("m/s", 1.0),
    "cm/s": ("m/s", 0.01),
    "km/h": ("m/s", 1 / 3.6),
    "mph": ("m/s", 0.44704),
    "kt": ("m/s", KNOT),
    "g": ("g", 1.0),
    "%g": ("g", 0.01),
    "m/s2": ("g", 1 / GRAVITY),
    "cm/s2": ("g", 0.01 / GRAVITY),
}

_SPELLINGS = {
    "m": "metre metres meter meters",
    "cm": "centimetre centimetres centimeter centimeters",
    "mm": "millimetre millimetres millimeter millimeters",
    "ft": "foot feet ftus us-ft ussurveyfoot",
    "in": "inch inches",
    "m/s": "ms mps ms-1 ms**-1",
    "km/h": "kmh kph kmh-1",
    "kt": "kn kts knot knots",
    "%g": "pctg",
    "cm/s2": "gal",
}
_UNIT_BY_SPELLING = {unit: unit for unit in UNITS} | {
    spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()
}


def recognise(text: str | None) -> str | None:
    """The unit that a file's metadata or a name's ending spells, if it is a known one."""
    return _UNIT_BY_SPELLING.get(canonical(text).replace(" ", ""))


def unit_in_name(field: str) -> str | None:
    """The unit that ends a field's name, as in gust_mph."""
    _, underscore, ending = field.rpartition("_")
    return recognise(ending) if underscore else None


def base_unit(unit: str | None) -> str:
    """m, m/s or g; or nothing, for a unit that is not known."""
    return UNITS[unit][0] if unit in UNITS else ""


def as_named(field: str, base: str) -> tuple[float, str]:
    """The factor from a base unit to the one that a new field's name asks for, and that unit."""
    unit = unit_in_name(field)
    return (conversion(base, unit), unit) if unit and base_unit(unit) == base else (1.0, base)


def conversion(source: str, target: str) -> float:
    """The factor that turns values in one unit into another."""
    if UNITS[source][0] != UNITS[target][0]:
        raise InputError(f"Values in {source} cannot be converted to {target}.")
    return UNITS[source][1] / UNITS[target][1]


def sigma_name(field: str) -> str:
    """The name of the field with a hazard's uncertainty: pga_sigma for pga_g."""
    return f"{field.rpartition('_')[0] if unit_in_name(field) else field}_sigma"
