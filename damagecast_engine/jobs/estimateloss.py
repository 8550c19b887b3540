"""Money lost."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..columns import labels, numbers
from ..errors import InputError, listing
from ..features.outlines import ground_areas
from ..feedback import Feedback
from ..impact import summary
from ..impact.totals import event_spread
from ..io import predictions, styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.stored_predictions import read_prediction
from ..learners.target import read_target
from ..models.outcomes import States, probabilities
from ..names import canonical
from .rules import rule_rows


def run(
    layer: Layer,
    prefix: str,
    state_ratios: str | None,
    ratio: str | None,
    ratio_scale: str,
    value: str | None,
    price: float | None,
    prices: list[list[str]],
    price_table: Layer | None,
    class_field: str | None,
    area: str | None,
    storeys: str | None,
    count: str | None,
    level: float,
    output_field: str,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Add each row's expected loss and its value, and return the total."""
    names = [output_field, f"{output_field}_value"]
    layer.require_free(names, "OUTPUT_FIELD")
    error = None
    if ratio:
        shares = read_target(layer.column(ratio), "ratio", None, ratio_scale)[0]
    else:
        stored = read_prediction(layer, prefix, ratio_scale)
        shares, error = stored.predicted[:, 0], stored.event_error
        if isinstance(stored.outcome, States):
            shares = probabilities(stored.predicted) @ _state_ratios(state_ratios, stored.outcome)

    prices = rule_rows(prices, price_table, "class", "price")
    if bool(value) == (price is not None or bool(prices)):
        raise InputError("Give either a VALUE field, or a PRICE or PRICES per square metre.")
    if value:
        each = layer.counts(value)
    else:
        floors = layer.counts(storeys) * (
            layer.counts(area) if area else ground_areas(layer.shapes)
        )
        each = floors * _prices(layer, prices, price, class_field, feedback)
    counts = layer.counts(count)
    amount = summary.loss(shares, each * counts, counts)
    if unknown := np.isnan(amount.expected).sum():
        feedback.warn(
            f"{unknown:,} rows lack a prediction, a value or an area, and are not in the total."
        )
    total, low, high, _ = (
        None if np.isnan(v) else v for v in amount.overall(event_spread(error), level)
    )

    fields = [
        Field.real(names[0], "Expected loss", amount.expected),
        Field.real(names[1], "Value at risk", amount.most),
    ]
    output.metadata = (
        {} if ratio else {"losses": layer.metadata.get("losses", {}) | {prefix.rstrip("_"): names}}
    )
    output.append(
        layer,
        fields,
        styles.graduated(names[0], amount.expected, "damage", "", predictions.NO_PREDICTION),
    )
    return {"TOTAL": total, "TOTAL_LOW": low, "TOTAL_HIGH": high}


def _state_ratios(text: str | None, states: States) -> Floats:
    cells = re.split(r"\s*;\s*" if ";" in (text or "") else r"[,\s]+", (text or "").strip())
    ratios = np.array(
        pd.to_numeric([cell.replace(",", ".") for cell in cells], errors="coerce"), float
    )
    rising = (np.diff(ratios, prepend=0) >= 0).all() and ratios[-1] <= 1
    if len(ratios) != len(states.names) or not rising:
        raise InputError(
            f"STATE_RATIOS needs the share of the value that is lost in each of {listing(states.names)}: "
            f"{len(states.names)} rising numbers from 0 to 1."
        )
    return ratios


def _prices(
    layer: Layer,
    prices: list[list[str]],
    other: float | None,
    class_field: str | None,
    feedback: Feedback,
) -> Floats:
    fallback = np.nan if other is None else other
    if not prices:
        return np.full(len(layer), fallback)
    if not class_field:
        raise InputError("PRICES need the CLASS_FIELD that holds each building's class.")
    amounts = numbers(pd.Series([price for _, price in prices], name="PRICES"))
    by_class = {canonical(name): amount for (name, _), amount in zip(prices, amounts, strict=True)}
    if len(by_class) < len(prices) or not (amounts >= 0).all():
        raise InputError("PRICES must name each class once, with a price of 0 or more.")
    codes, classes = labels(layer.column(class_field))
    unpriced = [
        f"{name}: {(codes == code).sum():,}"
        for code, name in enumerate(classes[:200])
        if name not in by_class
    ]
    if unpriced and other is None:
        feedback.warn(f"These classes have no price (rows): {listing(unpriced)}.")
    return np.array([*(by_class.get(name, fallback) for name in classes), fallback])[codes]
