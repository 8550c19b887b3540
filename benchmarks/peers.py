"""What users run today, file to file, in the engine's environment: peers.py NAME ARGUMENT..."""

import json
import resource
import sys
import time

import geopandas
import numpy as np
import pandas as pd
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


if __name__ == "__main__":
    started = time.perf_counter()
    result = globals()[sys.argv[1]](*sys.argv[2:]) or {}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"seconds": time.perf_counter() - started, "megabytes": peak, **result}))
