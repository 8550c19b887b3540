"""The National Hurricane Center's HURDAT2, and ATCF best tracks and forecasts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..units import KNOT, UNITS
from .fixes import QUADRANTS, RADII

HURDAT_HEADER = re.compile(r"\s*([A-Z]{2}\d{6})\s*,\s*([^,]*?)\s*,\s*(\d+)\s*,?\s*$")
ATCF_LINE = re.compile(r"\s*[A-Z]{2}\s*,\s*\d+\s*,\s*\d{10}\s*,")
_MILE = UNITS["nmi"][1]
_ATCF_FIELDS = 10


@contextmanager
def _reading(number: int, line: str, layout: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, IndexError, OverflowError):
        raise InputError(
            f"Line {number} is cut off or is not {layout}: '{line.strip()[:70]}'."
        ) from None


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


@lru_cache(maxsize=4096)
def _time(digits: str) -> float:
    if len(digits) != 12:
        raise ValueError(digits)
    return datetime.strptime(digits, "%Y%m%d%H%M").replace(tzinfo=timezone.utc).timestamp()


def _degrees(text: str, letters: str) -> float:
    return float(text[:-1]) * (1, -1)[letters.index(text[-1])]


def _positive(text: str, factor: float = 1.0) -> float:
    """Both formats write an unknown value as a blank, zero or a negative number."""
    return int(text) * factor if text and int(text) > 0 else np.nan


def read_hurdat(text: str) -> pd.DataFrame:
    """Both layouts: since 2022 each line ends in the radius of maximum wind."""
    fixes, left, header, width = {}, 0, None, 0
    lines = _lines(text)
    for number, line in lines:
        with _reading(number, line, "HURDAT2"):
            if not left:
                header = HURDAT_HEADER.match(line)
                left = int(header[3] if header else "")
                continue
            cells = [cell.strip() for cell in line.strip(" ,").split(",")]
            width = width or len(cells)
            if len(cells) != width or width not in (20, 21) or header is None:
                raise ValueError(line)
            radii = [int(cell) * _MILE if int(cell) >= 0 else np.nan for cell in cells[8:20]]
            fixes[f"Line {number}"] = {
                "storm": header[1],
                "name": header[2],
                "time": _time(cells[0] + cells[1]),
                "lat": _degrees(cells[4], "NS"),
                "lon": _degrees(cells[5], "EW"),
                "vmax_ms": _positive(cells[6], KNOT),
                "p_hpa": _positive(cells[7]),
                "rmax_m": _positive("".join(cells[20:]), _MILE),
                **dict(zip(RADII, radii, strict=True)),
            }
            left -= 1
    if left:
        raise InputError(
            f"The file is cut off after line {lines[-1][0]}: {left} fixes are missing."
        )
    return pd.DataFrame(fixes.values(), list(fixes))


def read_atcf(text: str, aid: str | None) -> pd.DataFrame:
    """The best track, or else the official forecast, or the aids whose names start with `aid`."""
    rows: list[tuple[int, str, list[str]]] = []
    lines = _lines(text)
    for number, line in lines:
        with _reading(number, line, "ATCF"):
            cells = [cell.strip() for cell in line.split(",")]
            unfinished = number == lines[-1][0] and not text.endswith("\n") and cells[-1]
            if not ATCF_LINE.match(line) or len(cells) < _ATCF_FIELDS:
                raise ValueError(line)
            if unfinished and rows and len(cells) < len(rows[-1][2]) - 1:
                raise ValueError(line)
            rows.append((number, line, cells))
    aids = _chosen_aids(sorted({cells[4] for _, _, cells in rows}), aid)
    fixes: dict[tuple[Any, ...], dict[str, Any]] = {}
    for number, line, cells in rows:
        with _reading(number, line, "ATCF"):
            cells += [""] * (28 - len(cells))
            lat, lon = _degrees(cells[6], "NS") / 10, _degrees(cells[7], "EW") / 10
            # Aids that forecast only the intensity put the storm at 0N 0W.
            if cells[4] not in aids or lat == lon == 0:
                continue
            is_best = cells[4] == "BEST"
            start = _time(cells[2] + (cells[3].zfill(2) if is_best else "00"))
            fix = {
                "place": f"Line {number}",
                "storm": cells[0] + cells[1].zfill(2),
                "name": cells[27],
                "member": "" if is_best else cells[4],
                "issued": np.nan if is_best else start,
                "time": start + 3600 * int(cells[5]),
                "lat": lat,
                "lon": lon,
                "vmax_ms": _positive(cells[8], KNOT),
                "p_hpa": _positive(cells[9]) if _positive(cells[9]) > 800 else np.nan,
                "p_outer": _positive(cells[17]) if _positive(cells[17]) > 900 else np.nan,
                "rmax_m": _positive(cells[19], _MILE),
            }
            fix = fixes.setdefault((fix["storm"], cells[4], start, cells[5]), fix)
            if f"r{cells[11]}_ne" in RADII and cells[12] in ("NEQ", "AAA"):
                radii = cells[13:17] if cells[12] == "NEQ" else cells[13:14] * 4
                for quadrant, radius in zip(QUADRANTS, radii, strict=True):
                    fix[f"r{cells[11]}_{quadrant}"] = max(int(radius or 0), 0) * _MILE
    if not fixes:
        raise InputError(f"The aids {listing(aids)} give no positions.")
    frame = pd.DataFrame(fixes.values()).set_index("place")
    frame["storm"] += str(pd.Timestamp(frame["time"].min(), unit="s").year)
    # A storm has its proper name only once it is strong enough.
    names = [cells[27] for _, _, cells in rows if cells[27].isalpha()]
    return frame.assign(
        name=names[-1] if names and frame["storm"].nunique() == 1 else frame["name"]
    )


def _chosen_aids(present: list[str], wanted: str | None) -> list[str]:
    chosen: list[str] = []
    if not wanted:
        chosen = sorted(set(present) & {"BEST", "OFCL", "JTWC"})[:1]
        chosen = chosen or present * (len(present) == 1)
    else:
        for start in re.split(r"[,;\s]+", wanted.upper()):
            members = [aid for aid in present if re.fullmatch(re.escape(start) + r"\d+", aid)]
            chosen += [start] if start in present else members
    if not chosen:
        raise InputError(
            f"Choose an AID, or the letters that an ensemble's members start with: {listing(present, 300)}."
        )
    return chosen
