"""Expected annual loss."""

import numpy as np
import pandas as pd

from ..columns import numbers
from ..errors import InputError
from ..feedback import Feedback
from ..impact.losses import annual_loss
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput


def run(
    layer: Layer,
    losses: list[list[str]],
    output_field: str,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, float]:
    """Add each row's expected annual loss, and return the total."""
    layer.require_free([output_field], "OUTPUT_FIELD")
    periods = numbers(
        pd.Series([period for _, period in losses], name="Return period", dtype=object)
    )
    if len(set(periods)) < max(len(periods), 2) or not (periods >= 1).all():
        raise InputError(
            "LOSSES needs at least two fields, each with its own return period of 1 year or more."
        )
    amounts = np.column_stack([layer.counts(field) for field, _ in losses])
    order = np.argsort(periods)
    falls = np.diff(amounts[:, order], axis=1) < -1e-9 * amounts[:, order[1:]]
    totals = amounts[~np.isnan(amounts).any(axis=1)][:, order].sum(axis=0)
    if (np.diff(totals) < 0).any():
        often, rare = (losses[order[np.diff(totals).argmin() + side]][0] for side in (0, 1))
        raise InputError(
            f"'{rare}' is the rarer event, but loses less than '{often}'. Check the return periods."
        )
    if falls.any():
        feedback.warn(f"{falls.any(axis=1).sum():,} rows lose less in a rarer event.")
    annual = annual_loss(amounts, periods)
    if unknown := np.isnan(annual).sum():
        feedback.warn(f"{unknown:,} rows lack a loss for some return period, and are left NULL.")
    field = Field.real(output_field, "Expected annual loss", annual)
    output.append(layer, [field], styles.graduated(output_field, annual, "damage"))
    return {"TOTAL": float(np.nansum(annual))}
