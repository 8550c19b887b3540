"""Small tables of rules, which users type into a dialog or keep in a file."""

import pandas as pd

from ..errors import InputError, listing
from ..io.layers import Layer
from ..names import canonical, match_name


def rule_rows(typed: list[list[str]], table: Layer | None, *columns: str) -> list[list[str]]:
    """The typed rows, then the table's. Its columns are found by name, or else by their order."""
    if table is None:
        return typed
    fields = [field for field in table.fields if field != table.own_key]
    found = [match_name(column, fields) for column in columns]
    if None in found and len(fields) != len(columns):
        raise InputError(
            f"The table '{table.name}' needs the columns {listing(columns)}, and has {listing(fields)}."
        )
    unnamed = iter(field for field in fields if field not in found)
    frame = table.frame([name or next(unnamed) for name in found])
    cells = [
        [
            "" if pd.isna(cell) else cell if isinstance(cell, str) else canonical(cell)
            for cell in row
        ]
        for row in frame.itertuples(index=False)
    ]
    return typed + [row for row in cells if any(row)]
