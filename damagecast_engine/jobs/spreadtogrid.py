"""Spread areas' values over a grid."""

import numpy as np
import pandas as pd
import shapely

from ..columns import labels, spellings
from ..errors import InputError
from ..features.outlines import ground_areas
from ..feedback import Feedback
from ..geometry.locate import located
from ..geometry.shapes import runs
from ..impact.allocation import Allocation, cell_polygons, to_grid
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..names import unused_name


def run(
    layer: Layer,
    fields: list[str],
    rates: list[str],
    buildings: Layer | None,
    building_count: str | None,
    count: str | None,
    event: str | None,
    cell_size: float,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Write a cell, for each event, wherever an area has buildings or ground."""
    fields, rates = ([layer.field(name) for name in names] for names in (fields, rates))
    if not fields + rates or set(fields) & set(rates):
        raise InputError(
            "Choose the totals in FIELDS and the rates in RATES, each field in one only."
        )
    # A table of several events repeats each area, which is cut up only once.
    outlines = pd.DataFrame(np.hstack([layer.shapes.bounds, layer.shapes.centroids])).fillna(0)
    shape = outlines.groupby(list(outlines), sort=False).ngroup().to_numpy()
    areas = layer.shapes.take(np.unique(shape, return_index=True)[1])
    homes = buildings.counts(building_count) if buildings is not None else None
    spread, cells = to_grid(
        areas, cell_size, None if buildings is None else buildings.shapes, homes
    )
    order = np.argsort(spread.sources, kind="stable")
    pairs, starts = runs(np.searchsorted(spread.sources[order], np.arange(len(areas) + 1)), shape)
    pairs, sources = order[pairs], np.repeat(np.arange(len(layer)), np.diff(starts))
    column = layer.column(event) if event else pd.Series(np.zeros(len(layer)))
    events, names = labels(column)
    keys, targets = np.unique(
        (events[sources] + 1) * len(cells) + spread.targets[pairs], return_inverse=True
    )
    allocation = Allocation(sources, targets, spread.shares[pairs], len(keys))
    if lost := (~layer.shapes.present).sum():
        feedback.warn(f"{lost:,} rows have no geometry, so their values are in no cell.")

    if count:
        weights, alias = layer.counts(count), "Buildings"
    elif buildings is not None:
        weights, alias = (
            Allocation.whole(located(buildings.shapes, areas), len(areas)).total(
                buildings.counts(building_count)
            )[shape],
            "Buildings",
        )
    else:
        weights, alias = ground_areas(layer.shapes) / 1e6, "Ground (km²)"
    added = [Field.real(name, "", allocation.total(layer.numbers(name))) for name in fields]
    # An area without buildings still has its rate.
    means = [allocation.mean(layer.numbers(name), np.nan_to_num(weights) + 1e-9) for name in rates]
    added += [Field.real(name, "", mean) for name, mean in zip(rates, means, strict=True)]
    shown = added[len(fields) if rates else 0]
    event_of, cell_of = np.divmod(keys, max(len(cells), 1))
    if event:
        added.insert(
            0, Field.text(event, "", event_of - 1, [spellings(column)[name] for name in names])
        )
    added.append(
        Field.real(unused_name("weight", [f.name for f in added]), alias, allocation.total(weights))
    )
    style = styles.graduated(shown.name, shown.values.to_numpy(zero_copy_only=False), "measure")
    output.create(
        added,
        shapely.to_wkb(cell_polygons(cells[cell_of], cell_size)),
        "Polygon",
        "EPSG:4326",
        style,
    )
