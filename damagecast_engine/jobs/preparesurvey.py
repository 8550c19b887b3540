"""Make a raw survey stackable."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from ..columns import numbers
from ..dates import years
from ..errors import InputError, listing
from ..features.survey_cleaning import age_at, recoded
from ..feedback import Feedback
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..names import find_name


def run(
    layer: Layer,
    rename: list[list[str]],
    recode: list[list[str]],
    nulls: list[list[str]],
    keep: list[str],
    event: str | None,
    event_date: str | None,
    year_built: str | None,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Write the kept fields under their new names, then `event` and `age`."""
    names = {field: field for field in layer.fields}
    names |= {layer.field(old): new or old for old, new in rename}

    def source(wanted: str) -> str:
        """A field, by its new name or else its old one."""
        by_name = {old: old for old in names} | {new: old for old, new in names.items()}
        return by_name[find_name(wanted, by_name, f"The layer '{layer.name}'")]

    changes: dict[str, dict[str, str | None]] = defaultdict(dict)
    for field, old, new in [*recode, *([field, old, ""] for field, old in nulls)]:
        changes[source(field)][old] = new
    columns = {field: recoded(layer.column(field), changes[field]) for field in changes}

    added = []
    if event:
        added.append(Field.text("event", "Event", np.zeros(len(layer), int), [event]))
    if year_built:
        if not event_date:
            raise InputError("The age at the event needs EVENT_DATE: its year or its date.")
        field = source(year_built)
        built = numbers(columns.get(field, layer.column(field)).rename(year_built))
        age = age_at(years(pd.Series([event_date], name="EVENT_DATE"))[0], built)
        if unusable := (np.isnan(age) & ~np.isnan(built)).sum():
            feedback.warn(
                f"{unusable:,} rows were built after the event or in no real year: no age."
            )
        added.append(Field.real("age", "Age at the event (years)", age))

    wanted = {*map(source, keep), *(layer.field(old) for old, _ in rename), *changes}
    kept = [field for field in layer.fields if field in wanted or not keep]
    final = [names[field].casefold() for field in kept] + [field.name for field in added]
    if repeated := sorted({name for name in final if final.count(name) > 1}):
        raise InputError(f"Two fields would be named {listing(repeated)}. Change one in RENAME.")
    replaced = {field: _arrow(column) for field, column in columns.items()}
    output.append(layer, added, names={field: names[field] for field in kept}, replaced=replaced)


def _arrow(column: pd.Series) -> pa.Array:
    return pa.array(
        column, pa.float64() if column.dtype == float else pa.string(), from_pandas=True
    )
