"""Total buildings or cells by area, or on a grid."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..columns import labels, spellings
from ..errors import InputError
from ..feedback import Feedback
from ..geometry import earth
from ..geometry.shapes import Shapes
from ..impact import summary
from ..impact.allocation import Allocation, cell_indices, cell_polygons, to_areas
from ..impact.stored import StoredPrediction
from ..impact.totals import event_spread
from ..io import predictions, styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.stored_predictions import has_prediction, read_prediction
from ..limits import SHARE_CLASSES, require_at_most
from ..models.outcomes import States, damage_column, probabilities
from ..names import class_names, prefixed


def run(
    layer: Layer,
    areas: Layer | None,
    cell_size: float,
    count: str | None,
    fields: list[str],
    rates: list[str],
    category: str | None,
    buildings: Layer | None,
    label: str | None,
    prefix: str,
    ratio_scale: str,
    state: str | None,
    level: float,
    output_prefix: str | None,
    report: Path | None,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Write each area's counts, rates and shares, and return the overall total."""
    if areas is None:
        allocation, shapes = _grid(layer.shapes, cell_size)
    elif not areas.shapes.is_area.any():
        raise InputError(f"The layer '{areas.name}' holds no polygons.")
    else:
        shapes = areas.shapes
        allocation = to_areas(layer.shapes, shapes, None if buildings is None else buildings.shapes)
    counts = layer.counts(count)
    results: dict[str, Any] = {
        "OUTSIDE": len(layer) - np.count_nonzero(np.bincount(allocation.sources))
    }
    if results["OUTSIDE"]:
        feedback.warn(f"{results['OUTSIDE']:,} rows lie in no area, and are in no area's totals.")
    columns = {"buildings": ("Buildings", allocation.total(counts))}

    stored = read_prediction(layer, prefix, ratio_scale) if has_prediction(layer, prefix) else None
    totals = {}
    if stored:
        error = event_spread(stored.event_error)
        for name, (alias, amount) in _amounts(layer, stored, prefix, counts, state).items():
            total, low, high, most = amount.by(allocation, error, level)
            totals[alias] = amount.overall(error, level)
            short = "dmg" if name == "damaged" else name
            columns[name] = alias, total
            columns[f"{short}_low"] = f"Low end of the {level:.0%} interval", low
            columns[f"{short}_high"] = f"High end of the {level:.0%} interval", high
            columns[f"{short}_rate"] = (
                f"{alias}, as a share",
                total / np.where(most > 0, most, np.nan),
            )
        columns["no_pred"] = (
            "Buildings with no prediction",
            allocation.total(counts * ~stored.known),
        )
        if isinstance(stored.outcome, States):
            for rank, chance in enumerate(probabilities(stored.predicted).T):
                columns[f"state_{rank}"] = (
                    f"Expected: {stored.outcome.names[rank]}",
                    allocation.total(chance * counts),
                )
        results |= dict(
            zip(("TOTAL", "TOTAL_LOW", "TOTAL_HIGH"), next(iter(totals.values())), strict=False)
        )
    elif report or not (fields or rates or category):
        feedback.warn(
            f"The layer has no prediction with the PREFIX '{prefix}', so only buildings are counted."
        )

    for name in fields:
        columns.setdefault(name, (f"Sum of {name}", allocation.total(layer.numbers(name))))
    for name in rates:
        columns[f"{name}_mean"] = f"Mean of {name}", allocation.mean(layer.numbers(name), counts)
    if category:
        column = layer.column(category)
        (codes, classes), spelled = labels(column), spellings(column)
        require_at_most(SHARE_CLASSES, len(classes), f"values in '{category}'")
        for code, name in enumerate(class_names("sh", classes)):
            share = allocation.mean(np.where(codes < 0, np.nan, codes == code), counts)
            columns[name] = f"Share of {category}: {spelled[classes[code]]}", share

    names = dict(zip(columns, prefixed(output_prefix, *columns), strict=True))
    added = [Field.real(names[name], *column) for name, column in columns.items()]
    shown = "dmg_rate" if stored else list(columns)[min(1, len(columns) - 1)]
    style = styles.graduated(
        names[shown],
        columns[shown][1],
        "damage" if stored else "measure",
        "",
        predictions.NO_PREDICTION,
    )
    if areas is None:
        output.create(
            added,
            shapely.to_wkb(shapely.get_geometry(shapes.polygons(), 0)),
            "Polygon",
            shapes.crs.to_wkt(),
            style,
        )
    else:
        areas.require_free(names.values(), "OUTPUT_PREFIX")
        output.append(areas, added, style)
    if report:
        from ..report.situation import write_situation_report

        places = (
            areas.labels(label)
            if areas is not None
            else [f"{y:.3f}, {x:.3f}" for x, y in shapes.degrees]
        )
        about = {"level": level, "outside": results["OUTSIDE"], "noted": _noted(layer, prefix)}
        write_situation_report(report, shapes, places, columns, totals, stored, about)
    return results


def _grid(rows: Shapes, size_m: float) -> tuple[Allocation, Shapes]:
    """The cells that hold a row: in the layer's CRS if it is true to scale, and else in UTM."""
    present = np.flatnonzero(rows.present)
    crs = earth.metric_crs(rows.centroids[present], rows.crs)
    size = size_m / earth.metres_per_unit(crs)
    cells, found = np.unique(
        cell_indices(earth.transform(rows.centroids[present], rows.crs, crs), size),
        return_inverse=True,
    )
    return Allocation(present, found, np.ones(len(present)), len(cells)), Shapes.from_shapely(
        cell_polygons(cells, size), crs
    )


def _amounts(
    layer: Layer, stored: StoredPrediction, prefix: str, counts: np.ndarray, state: str | None
) -> dict[str, tuple[str, summary.Amount]]:
    """What gets an interval: the damaged buildings, and any loss that `estimateloss` added."""
    column = damage_column(stored.outcome, state)
    what = "Damage, in whole buildings"
    if isinstance(stored.outcome, States):
        worse = " or worse" * (column + 1 < stored.outcome.width)
        what = f"Buildings {stored.outcome.names[column + 1]}{worse}"
    amounts = {"damaged": (what, summary.damaged(stored.predicted[:, column], counts))}
    money = layer.metadata.get("losses", {}).get(prefix.rstrip("_"), [])
    if money and all(layer.has_field(name) for name in money):
        lost, value = map(layer.numbers, money)
        amounts["loss"] = "Loss", summary.loss(lost / np.where(value > 0, value, 1), value, counts)
    return amounts


def _noted(layer: Layer, prefix: str) -> dict[str, int]:
    """The commonest notes on the rows, with their counts."""
    (name,) = prefixed(prefix, "note")
    return dict(layer.column(name).value_counts().head(3)) if layer.has_field(name) else {}
