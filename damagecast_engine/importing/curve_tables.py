"""Curves in a table. docs/curves.md shows the layouts."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..columns import holds_numbers, numbers
from ..errors import InputError, listing
from ..models.curves import LOGNORMAL, NORMAL, Curve
from ..names import canonical
from ..units import recognise
from .curve_sets import CurveSet, Published
from .measures import DEPTH, Measure, measure_in, required_measure, unit_in_header

_NAME = r"curve|.*class|taxonomy|type|id|name|specificoccupid|.*fnid"
_HAZUS_DEPTH = re.compile(r"ft(\d+)(m?)|([mp])(\d+)", re.IGNORECASE)


@dataclass
class CurveTable:
    """A table, with what the user said about it where the table itself is silent."""

    frame: pd.DataFrame
    measure: str | None = None
    unit: str | None = None
    scale: str = "auto"
    depth_from: str = "auto"

    def read(self) -> CurveSet:
        """The curves, in whichever layout the header shows."""
        if self._columns(r"ls1-theta_0"):
            return self._pelicun()
        if self._columns(r"median.*"):
            return self._lognormal()
        if len(self._columns(_HAZUS_DEPTH.pattern)) > 4:
            return self._hazus_depths()
        return self._points()

    def _columns(self, pattern: str) -> list[str]:
        return [name for name in self.frame if re.fullmatch(pattern, canonical(name))]

    def _texts(self, pattern: str, default: str | None = None) -> list[str]:
        found = self._columns(pattern)
        if not found and default is None:
            raise InputError(
                f"The curves need a column '{pattern.partition('|')[0]}', beside {listing(self.frame)}."
            )
        cells = self.frame[found[0]] if found else [default] * len(self.frame)
        return [cell if isinstance(cell, str) else canonical(cell) for cell in cells]

    def _numbers(self, names: list[str]) -> Floats:
        return np.column_stack([numbers(self.frame[name]) for name in names])

    def _shares(self, values: Floats) -> Floats:
        in_percent = (
            np.nanmax(values, initial=0) > 2 if self.scale == "auto" else self.scale == "100"
        )
        return values / 100 if in_percent else values

    def _points(self) -> CurveSet:
        named = [
            name
            for name in self._columns(_NAME)
            if name.casefold() != "id" or not holds_numbers(self.frame[name])
        ]
        remarks = [
            name
            for name, cells in self.frame.items()
            if cells.notna().any() and not cells.astype(str).str.contains(r"\d").any()
        ]
        others = [name for name in self.frame if name not in named[:1] + remarks]
        hazard = next(
            (name for name in others if measure_in(name)), others[0] if self.measure else None
        )
        if hazard is None or len(others) < 2:
            raise InputError(
                f"The columns {listing(self.frame)} are no layout of curves. A table needs a column "
                "such as depth_m, gust_mph or pga_g and one for each curve, or median and beta."
            )
        measure = measure_in(hazard) or required_measure(self.measure or hazard)
        x = numbers(self.frame[hazard]) * measure.factor(unit_in_header(hazard) or self.unit)
        others.remove(hazard)
        y, rows = self._shares(self._numbers(others)), np.arange(len(x))
        from_floor = bool((x < 0).any()) or "floor" in hazard.casefold()
        above_floor = measure == DEPTH and (
            from_floor if self.depth_from == "auto" else self.depth_from == "floor"
        )

        def curve(name: str, rows: Floats, values: Floats) -> Published:
            rows = rows[~np.isnan(values[rows]).all(axis=1)]
            if not len(rows):
                raise InputError(f"The curve '{name}' is blank.")
            points = Curve(
                name, measure.name, x[rows].tolist(), values[rows].tolist(), above_floor=above_floor
            )
            return Published(points, measure, [f"row {row + 1}" for row in rows])

        if not named:
            return CurveSet([curve(name, rows, y[:, [at]]) for at, name in enumerate(others)])
        names = pd.Series(self._texts(re.escape(canonical(named[0]))))
        groups = names.groupby(names.map(canonical), sort=False).indices.values()
        is_ratio = len(others) == 1 and re.search(
            "ratio|damage|loss|share|fraction", others[0], re.I
        )
        return CurveSet(
            [curve(names[each[0]], each, y) for each in groups], [] if is_ratio else others
        )

    def _lognormal(self) -> CurveSet:
        medians, spread = self._columns(r"median.*"), r"(beta|dispersion).*"
        if len(self._columns(spread)) not in (1, len(medians)):
            raise InputError("Lognormal curves need one column 'beta', or one for each median.")
        names = self._texts(_NAME, "all")
        measures = [required_measure(text) for text in self._texts("measure|im|imt", self.measure)]
        units = [
            recognise(text) or unit_in_header(medians[0]) or self.unit
            for text in self._texts("unit", "")
        ]
        factors = [measure.factor(unit) for measure, unit in zip(measures, units, strict=True)]
        centres = self._numbers(medians) * np.array(factors)[:, None]
        betas = np.broadcast_to(self._numbers(self._columns(spread)), centres.shape)
        by_row = bool(self._columns("state|damage.state"))
        in_header = [
            re.split(r"[_ ]", name)[-1] if len(medians) > 1 else "damaged" for name in medians
        ]
        row_states = (
            [[state] for state in self._texts("state|damage.state")]
            if by_row
            else [in_header] * len(names)
        )
        found: dict[tuple[str, Measure], dict[str, tuple[int, float, float]]] = {}
        for row, key in enumerate(zip(names, measures, strict=True)):
            for state, centre, beta in zip(row_states[row], centres[row], betas[row], strict=True):
                if state in found.setdefault(key, {}):
                    raise InputError(f"Row {row + 1} repeats the state '{state}' of '{key[0]}'.")
                found[key][state] = (LOGNORMAL, centre, beta)
        first = next(iter(found.values()), {})
        states = sorted(first, key=lambda state: first[state][1]) if by_row else in_header
        curves = []
        for (name, measure), rules in found.items():
            if set(rules) != set(states):
                raise InputError(
                    f"The curve '{name}' has the states {listing(rules)}, not {listing(states)}."
                )
            if (np.diff([rules[state][1] for state in states]) < 0).any():
                raise InputError(
                    f"The medians of '{name}' do not rise from '{states[0]}' to '{states[-1]}'."
                )
            curves.append(
                Published(
                    Curve(name, measure.name, distributions=[rules[s] for s in states]), measure
                )
            )
        return CurveSet(curves, states)

    def _hazus_depths(self) -> CurveSet:
        """FEMA's tables: a row for each curve, and a column for each foot above the first floor."""
        columns = self._columns(_HAZUS_DEPTH.pattern)
        feet = [
            int(re.sub(r"\D", "", name)) * (-1 if "m" in name.lower() else 1) for name in columns
        ]
        x = (np.array(feet) * DEPTH.factor("ft")).tolist()
        rows = zip(self._texts(_NAME), self._numbers(columns)[:, :, None] / 100, strict=True)
        curves = [Curve(name, DEPTH.name, x, y.tolist(), above_floor=True) for name, y in rows]
        return CurveSet([Published(curve, DEPTH, columns) for curve in curves])

    def _pelicun(self) -> CurveSet:
        """SimCenter's tables. A normal curve's second parameter is its coefficient of variation."""
        count = len(self._columns(r"ls\d+-theta_0"))
        centres, spreads = (self._numbers(self._columns(rf"ls\d+-theta_{n}")) for n in (0, 1))
        families = np.transpose([self._texts(f"ls{state + 1}-family") for state in range(count)])
        demands = zip(
            self._texts("id"), self._texts("demand-type"), self._texts("demand-unit"), strict=True
        )
        curves = []
        for row, (name, demand, unit) in enumerate(demands):
            measure = required_measure(demand)
            rules = [
                (LOGNORMAL, centre, spread)
                if family == "lognormal"
                else (NORMAL, centre, centre * spread if family.startswith("normal") else np.nan)
                for family, centre, spread in zip(
                    families[row],
                    centres[row] * measure.factor(recognise(unit)),
                    spreads[row],
                    strict=True,
                )
            ]
            curves.append(Published(Curve(name, measure.name, distributions=rules), measure))
        return CurveSet(curves, [f"DS{state + 1}" for state in range(count)])
