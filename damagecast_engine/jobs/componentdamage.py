"""A building's damage ratio from its damaged parts."""

import numpy as np
import pandas as pd

from ..columns import labels, numbers
from ..errors import InputError, listing
from ..feedback import Feedback
from ..impact.losses import component_damage
from ..io import predictions
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..learners.target import read_target
from ..names import canonical, class_names
from .rules import rule_rows

_ROUNDING = 0.011


def run(
    layer: Layer,
    costs: Layer,
    type_field: str | None,
    ratio_scale: str,
    output_field: str,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Add the building's ratio, and each component's part in it."""
    optional = [name for name in ("type", "component") if costs.has_field(name)]
    columns = ["field", "share", *optional]
    rules = pd.DataFrame(rule_rows([], costs, *columns), columns=columns).reindex(
        columns=["field", "share", "type", "component"], fill_value=""
    )
    rules = rules.assign(
        share=numbers(rules["share"]),
        type=rules["type"].map(canonical),
        field=rules["field"].map(layer.field),
    )
    if (
        not len(rules)
        or not (rules["share"] >= 0).all()
        or rules.duplicated(["field", "type"]).any()
    ):
        raise InputError(
            f"'{costs.name}' needs one share of 0 or more for each field, and each type."
        )
    # A row without a type holds for every type that has no row of its own for that field.
    shares = rules.pivot(index="type", columns="field", values="share")
    shares = (shares.fillna(shares.loc[""]) if "" in shares.index else shares).fillna(0)
    shares /= 100 if shares.sum(axis=1).max() > 2 else 1
    for kind, total in shares.sum(axis=1).items():
        if total > 1 + _ROUNDING:
            raise InputError(
                f"The cost shares{f' of {kind!r}' * bool(kind)} add up to {total:.0%}, more than the whole."
            )
    if any(shares.index) and not type_field:
        raise InputError(
            f"Set TYPE_FIELD to the field with the types {listing(filter(None, shares.index))}."
        )
    codes, kinds = labels(layer.column(type_field)) if type_field else (np.full(len(layer), -1), [])
    if "" not in shares.index and (unknown := [kind for kind in kinds if kind not in shares.index]):
        feedback.warn(f"These types have no cost shares, and are left NULL: {listing(unknown)}.")
    by_row = shares.reindex(
        [kind if kind in shares.index else "" for kind in [*kinds, ""]]
    ).to_numpy()[codes]

    observed = np.column_stack([layer.numbers(field) for field in shares])
    if np.isfinite(observed).any():
        column = pd.Series(observed.T.ravel(), name="', '".join(shares))
        observed = read_target(column, "ratio", None, ratio_scale)[0].reshape(-1, len(layer)).T
    parts = component_damage(observed, by_row)
    ratio = np.minimum(parts.sum(axis=1), 1)
    if blank := np.isnan(ratio).sum():
        feedback.warn(f"{blank:,} rows lack an observation or a type, and are left NULL.")
    fields = [Field.real(output_field, "Damage ratio", ratio)]
    owners = rules.groupby("field")["component"].first().reindex(shares.columns).map(canonical)
    components = [name for name in dict.fromkeys(rules["component"].map(canonical)) if name]
    for name, component in zip(class_names(output_field, components), components, strict=True):
        fields.append(
            Field.real(
                name,
                f"Damage ratio: {component}",
                parts[:, (owners == component).to_numpy()].sum(axis=1),
            )
        )
    layer.require_free([field.name for field in fields], "OUTPUT_FIELD")
    output.append(layer, fields, predictions.ratio_style(output_field, ratio, 1))
