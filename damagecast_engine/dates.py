"""Dates and times as people write them."""

import warnings

import numpy as np
import pandas as pd

from .arrays import Floats
from .columns import BLANKS, holds_numbers, numbers
from .errors import InputError
from .names import canonical

_EPOCH = pd.Timestamp(0, tz="UTC")
_YEAR_LAST = r"^\s*(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}(?!\d)"
_COMPACT = {4: "%Y", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def seconds(column: pd.Series, any_day_order: bool = False) -> Floats:
    """Seconds since 1970 in UTC, with NaN for blanks. A year alone is its first of January.

    Whether 01/02/2024 is in January is settled by the column's other dates, or is an error
    unless `any_day_order` says that it does not matter.
    """
    codes, values = pd.factorize(column)
    texts = pd.Series(
        [canonical(v) if _is_whole(v) else str(v).strip() for v in values], dtype=object
    )
    texts[texts.str.casefold().isin(BLANKS)] = None
    parts = texts.str.extract(_YEAR_LAST).astype(float)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    unsure = texts[(parts[0] != parts[1]) & parts[0].notna()]
    dotted = unsure.str.match(r"\d+\.").all()
    if (
        len(unsure)
        and day_first == month_first
        and not (any_day_order or (dotted and not day_first))
    ):
        raise InputError(
            f"'{unsure.iloc[0]}' in '{column.name}' could have the day or the month first. "
            "Write dates as year-month-day."
        )
    options = {"utc": True, "errors": "coerce"}
    parsed = pd.Series(pd.NaT, texts.index, "datetime64[us, UTC]")
    compact = texts.str.fullmatch(r"\d+").eq(True)
    for length, layout in _COMPACT.items():
        rows = compact & (texts.str.len() == length)
        parsed[rows] = pd.to_datetime(texts[rows], format=layout, **options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for rows, first in (
            (parts[0].notna(), not month_first),
            (parts[0].isna() & ~compact, False),
        ):
            parsed[rows] = pd.to_datetime(texts[rows], format="mixed", dayfirst=first, **options)
    wrong = np.flatnonzero(parsed.isna() & texts.notna())
    if len(wrong):
        row = np.flatnonzero(codes == wrong[0])[0] + 1
        raise InputError(
            f"Row {row} of '{column.name}' holds '{texts[wrong[0]]}', which is no date."
        )
    return np.append((parsed - _EPOCH).dt.total_seconds().to_numpy(float), np.nan)[codes]


def _is_whole(value: object) -> bool:
    """Whether a value is a whole number, such as a year stored as 2018.0."""
    return isinstance(value, (float, np.floating)) and float(value).is_integer()


def years(column: pd.Series) -> Floats:
    """The calendar year of each date."""
    times = pd.to_datetime(seconds(column, any_day_order=True), unit="s")
    return times.year.to_numpy(float)


def order_in_time(column: pd.Series) -> Floats:
    """Numbers that rise with time, from dates or from any numbers."""
    return numbers(column) if holds_numbers(column) else seconds(column)


def iso(times: Floats) -> list[str]:
    """Seconds since 1970 as ISO 8601 text."""
    return [f"{text}Z" for text in np.datetime_as_string(np.round(times).astype("datetime64[s]"))]
