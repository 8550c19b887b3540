"""Finding a model's inputs among a layer's fields, in the right units."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..feedback import SILENT, Feedback
from ..names import SHAPEFILE_NAME_LENGTH, find_name, match_name
from ..units import UNITS, conversion, sigma_name, unit_in_name
from .inputs import HAZARD, Column, Labels, is_blank
from .model import Model

# A whole layer this far above the training data is likelier in feet or knots than in a worse storm.
_SUSPECT_FACTOR = 1.5
_SUSPECT_ROWS = 20


def match_fields(
    model: Model, fields: Sequence[str], mapping: Sequence[Sequence[str]] = ()
) -> dict[str, str]:
    """The field for each input: the mapped one, or else the one of the same name."""
    names = [each.name for each in model.inputs]
    spelled = {form: each.name for each in model.inputs for form in (each.name, *each.aliases)}
    matched = {}
    for name, field in mapping:
        known = match_name(name, spelled)
        if known is None:
            raise InputError(
                f"MAPPING names '{name}', but the model's inputs are {listing(names)}."
            )
        matched[spelled[known]] = find_name(field, fields, "The layer")
    by_name = {name: match_name(name, fields) for name in names if name not in matched}
    for name, found in by_name.items():
        rivals = [other for other in by_name if by_name[other] == found]
        if found and len(rivals) > 1 and len(name) > SHAPEFILE_NAME_LENGTH:
            raise InputError(
                f"The field '{found}' could be any of the model's inputs {listing(rivals)}. "
                "Say which in MAPPING."
            )
    matched |= {name: field for name, field in by_name.items() if field}
    for form, name in spelled.items():
        if name not in matched and (found := match_name(form, fields)):
            matched[name] = found
    for each in model.inputs:
        # An uncertainty follows its hazard to whichever field that is in.
        if each.kind == HAZARD and each.name in matched and sigma_name(each.name) in names:
            sigma = match_name(sigma_name(matched[each.name]), fields)
            matched = ({sigma_name(each.name): sigma} if sigma else {}) | matched
    missing = [
        f"'{each.name}'" + f" ({each.description})" * bool(each.description)
        for each in model.inputs
        if each.name not in matched and not each.optional
    ]
    if missing:
        raise InputError(
            f"The model needs {', '.join(missing)}, which the layer lacks. Add them, or use MAPPING "
            f"to pair each with one of the layer's fields: {listing(fields)}."
        )
    return matched


def read_inputs(
    model: Model,
    frame: pd.DataFrame,
    matched: Mapping[str, str],
    check_units: bool = True,
    feedback: Feedback = SILENT,
) -> dict[str, Column]:
    """The model's inputs, converted where a field's name ends in another unit."""
    columns = model.read(pd.DataFrame({name: frame[field] for name, field in matched.items()}))
    if "caution" in model.card:
        feedback.warn(model.card["caution"])
    for each in model.inputs:
        if each.name not in matched:
            continue
        column, field = columns[each.name], matched[each.name]
        if len(column) and not each.optional and is_blank(column).all():
            feedback.warn(f"The field '{field}' is blank in every row. Do not rely on the totals.")
        if isinstance(column, Labels):
            unseen = each.unseen(column) * column.counts()
            if unseen.any():
                order = np.argsort(-unseen)[: np.count_nonzero(unseen)]
                named = listing(f"{column.names[i]}: {unseen[i]:,}" for i in order)
                feedback.warn(f"The model does not know these values of '{field}' (rows): {named}.")
            continue
        unit = unit_in_name(field)
        if unit and each.unit in UNITS and unit != each.unit and field != each.name:
            columns[each.name] = column = column * conversion(unit, each.unit)
            feedback.info(f"Converted '{field}' from {unit} to {each.unit}.")
        if check_units and each.kind == HAZARD and each.usual:
            _require_plausible(column[column > 0], each.usual[-1], field, each.unit)
    return columns


def _require_plausible(values: np.ndarray, greatest: float, field: str, unit: str) -> None:
    if len(values) >= _SUSPECT_ROWS and np.median(values) > _SUSPECT_FACTOR * greatest > 0:
        raise InputError(
            f"'{field}' is typically {np.median(values):.3g}, but the model knows values only up "
            f"to {greatest:.3g}{' ' + unit if unit else ''}, so its unit is probably different. "
            "Convert it, or turn off CHECK_UNITS if it is right."
        )
