"""OpenQuake's NRML 0.5: discrete and continuous fragility, and vulnerability functions."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..models.curves import LOGNORMAL, Curve
from .curve_sets import CurveSet, Published
from .measures import required_measure


def read_nrml(root: Any) -> CurveSet:
    """The curves under a parsed file's root."""
    functions = [*root.iter("fragilityFunction"), *root.iter("vulnerabilityFunction")]
    if not functions:
        raise InputError("The file holds no NRML 0.5 fragility or vulnerability function.")
    states = (root.findtext(".//limitStates") or "").replace(",", " ").split()
    if len({"none", *states}) <= len(states):
        raise InputError("The file's limitStates repeat a name.")
    curves = []
    for function in functions:
        try:
            curves.append(_curve(function, states))
        except InputError:
            raise
        except (KeyError, ValueError, AttributeError, ZeroDivisionError, OverflowError) as error:
            raise InputError(
                f"The function '{function.get('id')}' is incomplete ({error})."
            ) from None
    description = " ".join((root.findtext(".//description") or "").split())
    return CurveSet(curves, states, {"description": description})


def _curve(function: Any, states: list[str]) -> Published:
    levels = function.find("imls")
    name, measure = function.attrib["id"], required_measure(levels.attrib["imt"])
    # OpenQuake's velocities are in cm/s.
    factor = measure.factor("cm/s" if measure.stem == "pgv" else measure.unit)
    harmless = float(levels.get("noDamageLimit", 0)) * factor
    if (function.tag == "fragilityFunction") != bool(states) or np.isnan(harmless):
        raise ValueError("limitStates do not fit it")
    by_state = {element.get("ls"): element for element in function}
    if function.get("format") == "continuous":
        rules = []
        for state in states:
            # These are the arithmetic moments, not those of the log.
            mean, deviation = (float(by_state[state].attrib[key]) for key in ("mean", "stddev"))
            stretch = 1 + (deviation / mean) ** 2
            rules.append((LOGNORMAL, factor * mean / stretch**0.5, float(np.log(stretch)) ** 0.5))
        least, most = (
            factor * float(levels.get(k, v)) for k, v in (("minIML", 0), ("maxIML", "inf"))
        )
        if not least <= most:
            raise ValueError("minIML is not below maxIML")
        return Published(Curve(name, measure.name, (), (), rules, harmless, least, most), measure)
    x = np.array(levels.text.split(), float)
    series = [by_state[state] for state in states] or [function.find("meanLRs")]
    y = np.array([element.text.split() for element in series], float).T
    if len(y) != len(x) or not len(x):
        raise ValueError(f"{len(x)} levels, but {len(y)} values")
    # OpenQuake gives no loss below a vulnerability function's first level.
    harmless = harmless if states else x.min() * factor
    return Published(
        Curve(name, measure.name, (x * factor).tolist(), y.tolist(), harmless=harmless), measure
    )
