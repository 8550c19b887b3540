"""What users run today, file to file, in the engine's environment: peers.py NAME ARGUMENT..."""

import contextlib
import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely
from exactextract import exact_extract


def kampen(buildings: str, depth: str, curves: str, price: str, cell: str) -> dict:
    """Losses by grid cell from depths in decimetres, with the JRC curve for Europe."""
    frame = geopandas.read_file(buildings)
    areas = frame.to_crs("+proj=laea +lat_0=52.55 +lon_0=5.9 +datum=WGS84").area
    frame = frame.to_crs(28992)
    depths = exact_extract(depth, frame, "mean(default_value=0)", output="pandas")["mean"] / 10
    curve = pd.read_csv(curves)
    losses = np.interp(depths, curve["depth_m"], curve["Europe"]) * areas * float(price)
    cells = (frame.centroid.get_coordinates() // float(cell)).astype(int)
    return {
        "cells": {
            f"{x},{y}": total for (x, y), total in losses.groupby([cells.x, cells.y]).sum().items()
        }
    }


def vgg19() -> dict:
    """The roof paper's network alone, in its own size and precision."""
    import timm
    import torch

    network, chips = timm.create_model("vgg19", num_classes=6).eval(), torch.rand(16, 3, 224, 224)
    with torch.inference_mode():
        network(chips[:2])
        started = time.perf_counter()
        network(chips)
    return {"rate": len(chips) / (time.perf_counter() - started)}


def _with_field(frame: geopandas.GeoDataFrame, output: str, values: np.ndarray) -> None:
    frame.assign(peer=values).to_file(output)


def extract(buildings: str, raster: str, output: str, rows: str) -> None:
    """Area-weighted mean depth, with dry cells as zero."""
    frame = geopandas.read_file(buildings, rows=int(rows))
    _with_field(
        frame,
        output,
        exact_extract(raster, frame, "mean(default_value=0)", output="pandas")["mean"],
    )


def density(buildings: str, output: str) -> None:
    """Neighbours within 100 m, by a KD-tree."""
    from scipy.spatial import KDTree

    frame = geopandas.read_file(buildings)
    xy = frame.centroid.get_coordinates().to_numpy()
    # UTM's metres are 0.9997 of the ground's here.
    _with_field(
        frame, output, KDTree(xy).query_ball_point(xy, 99.973, return_length=True, workers=-1) - 1
    )


def shielding(buildings: str, coast: str, rows: str) -> dict:
    """Footprints crossed on the way to the coast, for every so many buildings."""
    footprints, line = (
        geopandas.read_file(path).geometry.to_numpy() for path in (buildings, coast)
    )
    tree, sample = (
        shapely.STRtree(footprints),
        np.arange(0, len(footprints), len(footprints) // int(rows)),
    )
    started = time.perf_counter()
    ray, hit = tree.query(
        shapely.shortest_line(shapely.centroid(footprints[sample]), line[0]), "intersects"
    )
    counts = np.bincount(ray[sample[ray] != hit], minlength=len(sample))
    return {
        "seconds": (time.perf_counter() - started) * len(footprints) / len(sample),
        "rows": sample.tolist(),
        "counts": counts.tolist(),
    }


def forest(survey: str, buildings: str, features: str, output: str) -> dict:
    """The hurricane paper's forest. Its fitting is not timed."""
    from sklearn.ensemble import RandomForestClassifier

    def matrix(frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame[features.split(";")]
        return frame.apply(lambda c: c if c.dtype.kind in "if" else c.astype("category").cat.codes)

    seen = geopandas.read_file(survey, layer=0)
    ranks = seen["damage"].map(["none", "minor", "major", "destroyed"].index)
    model = RandomForestClassifier(
        100, max_features=2, min_samples_split=7, random_state=0, n_jobs=-1
    ).fit(matrix(seen), ranks)
    started = time.perf_counter()
    frame = geopandas.read_file(buildings, layer=0)
    chances = model.predict_proba(matrix(frame))
    frame[["rank", "p1", "p2", "p3"]] = np.column_stack([chances.argmax(axis=1), chances[:, 1:]])
    _with_field(frame, output, chances[:, 0])
    return {"seconds": time.perf_counter() - started}


def boosters(survey: str, buildings: str, features: str, output: str) -> dict:
    """`auto`, with each of its XGBoost models run by XGBoost. Its fitting is not timed."""
    from damagecast_engine import library
    from damagecast_engine.learners import boosters

    class InXgboost:
        def __init__(self, booster: Any) -> None:
            self.booster = booster

        def __call__(self, x: np.ndarray) -> np.ndarray:
            return self.booster.inplace_predict(x)[:, None]

    boosters.convert_booster, names = InXgboost, features.split(";")
    model = library.train(
        geopandas.read_file(survey, layer=0),
        "damage",
        names[:2],
        names[2:],
        "none,minor,major,destroyed",
    )
    started = time.perf_counter()
    frame = geopandas.read_file(buildings, layer=0)
    predicted = library.predict(model, frame)
    _with_field(frame.join(predicted), output, predicted["pred_p0"])
    return {"seconds": time.perf_counter() - started}


def scanner(buildings: str, raster: str, curves: str, price: str, output: str) -> dict:
    """Flood losses by DamageScanner with the JRC curve for Europe, summed by 1 km cell."""
    from damagescanner import DamageScanner

    frame = geopandas.read_file(buildings)[["geometry"]].assign(object_type="europe")
    curve = pd.read_csv(curves).pivot(index="depth_m", columns="curve", values="ratio")
    prices = pd.DataFrame({"object_type": ["europe"], "damage": [float(price)]})
    with contextlib.redirect_stdout(sys.stderr):
        study = DamageScanner(Path(raster), frame, curve[["europe"]].dropna(), prices)
        losses = study.calculate(disable_progress=True, object_col="object_type")
    losses.to_file(output)
    cells = losses.centroid.get_coordinates() // 1000
    return {"total": float(losses["damage"].groupby([cells.x, cells.y]).sum().sum())}


if __name__ == "__main__":
    started = time.perf_counter()
    result = globals()[sys.argv[1]](*sys.argv[2:]) or {}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"seconds": time.perf_counter() - started, "megabytes": peak, **result}))
