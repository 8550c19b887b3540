"""Reading a table's column as numbers or as labels, however it is stored."""

import numpy as np
import pandas as pd

from .arrays import Floats, Integers, Mask
from .errors import InputError
from .names import canonical

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
_HIGH_NODATA_CODES = (9999, 32767, 65535, 99999)


def labels(column: pd.Series) -> tuple[Integers, list[str]]:
    """Each row's index into the column's distinct canonical labels; -1 for a blank."""
    codes, values = pd.factorize(column)
    texts = [canonical(value) for value in values]
    index = {text: i for i, text in enumerate(sorted(set(texts) - BLANKS))}
    return np.array([index.get(text, -1) for text in texts] + [-1])[codes], list(index)


def spellings(column: pd.Series) -> dict[str, str]:
    """For each canonical label, the way that the column spells it most often."""
    values = column.value_counts().index[::-1]
    return {
        canonical(value): " ".join(value.split()) if isinstance(value, str) else canonical(value)
        for value in values
    }


def numbers(column: pd.Series) -> Floats:
    """The column as floats, with NaN for blanks. Text that is no number is an error."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        codes, texts = labels(column)
        truths = {"true": "1", "false": "0"}
        parsed = pd.to_numeric([truths.get(text, text) for text in texts], errors="coerce")
        if np.isnan(parsed).any():
            wrong = np.flatnonzero(np.isnan(parsed))
            row = int(np.flatnonzero(np.isin(codes, wrong))[0])
            raise InputError(
                f"The field '{column.name}' must hold numbers, "
                f"but row {row + 1} holds '{column.iloc[row]}'."
            )
        values = np.append(parsed, np.nan)[codes]
    return np.where(np.isfinite(values), values, np.nan)


def holds_numbers(column: pd.Series) -> bool:
    """Whether every value is a number or a blank."""
    try:
        numbers(column)
    except InputError:
        return False
    return True


def is_nodata(values: Floats, signed: bool) -> Mask:
    """NaN, and the codes that files use for an unknown measurement without declaring them.

    A `signed` measurement, such as a height, can be negative. A wind or a shaking cannot.
    """
    gap = ~(np.abs(values) < 1e30) | (values <= -999 if signed else values < 0)
    return gap | np.isin(values, _HIGH_NODATA_CODES) if (values >= 9999).any() else gap


def measurements(column: pd.Series, signed: bool = True) -> Floats:
    """Like `numbers`, with NaN for nodata codes too."""
    values = numbers(column)
    return np.where(is_nodata(values, signed), np.nan, values)
