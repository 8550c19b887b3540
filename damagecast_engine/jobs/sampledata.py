"""Write a synthetic town and the hazards that hit it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from ..io.geopackage import batches_of, write_geopackage
from ..io.rasters import write_raster
from ..limits import SAMPLE_BUILDINGS, require_at_most
from ..sample import events
from ..sample.imagery import photograph, pictured
from ..sample.town import CRS, STATES, Town

_SURVEY_ROWS = 1500
_README = """Synthetic data from DamageCast. The town, its hazards and its damage are made up.
Use them to try the toolbox, and never for a decision.

The town
  buildings.gpkg       footprints
  districts.gpkg       areas to summarise by
  coast.gpkg           the coastline
  ground.tif           elevation, in m
  gust.tif             a hurricane's peak gust, in m/s
  surge.tif            its water depth in m, with nodata on dry land
  survey.gpkg          some buildings, with their damage: none, minor, major, destroyed
  shakemap.xml         an earthquake
  fragility.csv        earthquake curves for the buildings' field 'walls'
  imagery.tif          a photograph of the first streets
  roofs.gpkg           their buildings, half with a roof type in 'label'

The province
  municipalities.gpkg  boundaries, with their houses
  forecast.csv         an ensemble of typhoon tracks
  past_events.gpkg     percent of houses destroyed by earlier typhoons
"""


def write_layer(
    path: Path, frame: pd.DataFrame, geometries: Any, kind: str, crs: str = CRS
) -> None:
    """Write a table and its shapely geometries, labelled as synthetic."""
    table = pa.Table.from_pandas(frame.assign(source="synthetic"), preserve_index=False)
    wkb = pa.array(shapely.to_wkb(geometries), pa.binary())
    write_geopackage(path, path.stem, *batches_of(table, wkb), kind, crs)


def run(buildings: int, seed: int, output: Path) -> None:
    """Fill a folder."""
    require_at_most(SAMPLE_BUILDINGS, buildings, "buildings")
    output.mkdir(exist_ok=True)
    town = Town.generate(buildings, seed)
    footprints = town.footprints()
    write_layer(output / "buildings.gpkg", town.buildings, footprints, "Polygon")
    write_layer(
        output / "coast.gpkg", pd.DataFrame({"name": ["coast"]}), [town.coast()], "LineString"
    )
    rows = np.sort(
        np.random.default_rng(seed).permutation(buildings)[: min(_SURVEY_ROWS, buildings // 2 + 1)]
    )
    survey = town.buildings.assign(damage=np.take(STATES, town.damage())).iloc[rows]
    write_layer(output / "survey.gpkg", survey, footprints[rows], "Polygon")
    for name, function, cell, unit in (
        ("gust", town.gust, 50, "m/s"),
        ("ground", town.ground, max(20, town.size / 2000), "m"),
        ("surge", town.surge, max(4, town.size / 8000), "m"),
    ):
        values, affine = town.cells(function, cell)
        write_raster(output / f"{name}.tif", {f"synthetic {name}": values}, affine, CRS, [unit])
    write_layer(output / "districts.gpkg", *events.districts(town), "Polygon")
    (output / "shakemap.xml").write_text(events.shakemap_xml(town), encoding="utf-8")
    events.FRAGILITY.round(3).to_csv(output / "fragility.csv", index=False)
    write_raster(output / "imagery.tif", *photograph(town), CRS)
    shown = pictured(town)
    labelled = town.buildings.iloc[shown].assign(
        label=lambda rows: rows["roof_shape"].where(shown % 2 == 0)
    )
    write_layer(
        output / "roofs.gpkg", labelled.drop(columns="roof_shape"), footprints[shown], "Polygon"
    )
    province = events.municipalities(seed)
    write_layer(output / "municipalities.gpkg", *province, "MultiPolygon", "EPSG:4326")
    write_layer(
        output / "past_events.gpkg", *events.past_events(*province, seed), "Point", "EPSG:4326"
    )
    events.ensemble(seed).to_csv(output / "forecast.csv", index=False)
    (output / "README.txt").write_text(_README, encoding="utf-8")
