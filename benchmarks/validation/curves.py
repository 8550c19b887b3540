"""Published curves, ShakeMaps and losses against independent answers."""

import json
import zipfile

import numpy as np
from osgeo import gdal
from qgis.core import QgsVectorLayer

from tools.session import run as toolbox

from ..ledger import DATA, Ledger, column, peer, read_rows, write_table
from ..shipped_models import hazus_by_roof, hurricane_survey
from .hurricane import STATES, lake_charles
from .learners import LAQUILA

QUAKES = DATA / "earthquake"
# OpenQuake's made-up assets: class, buildings and site.
ASSETS = {"a1": ("RM", 3000, "0"), "a2": ("RC", 2000, "2"), "a3": ("RM", 1000, "1")}


def _laquila(ledger: Ledger) -> None:
    published = read_rows(QUAKES / "laquila_published_fragility.csv")
    for measure, field in (("PGA", "pga_g"), ("SA(0.3)", "sa03_g")):
        survey = LAQUILA | {"STATES": None, "HAZARD_FIELDS": field, "FEATURES": "BuildingClass"}
        with zipfile.ZipFile(toolbox("trainmodel", **survey, LEARNER="fragility")["MODEL"]) as file:
            model = json.loads(file.read("model.json"))
            medians, betas = (
                np.load(file.open(model["predictor"][part])) for part in ("centre", "spread")
            )
        worst = 0.0
        for row in (row for row in published if row["im"] == measure):
            curve = 1 + model["blocks"][0]["keys"].index(row["BuildingClass"].lower())
            theirs = np.array(list(row.values())[2:], float)
            worst = max(worst, np.abs(np.r_[betas[curve, 0], medians[curve]] / theirs - 1).max())
        ledger.figure(
            f"L'Aquila curves on {measure}: largest relative difference", worst, most=0.02
        )


def _openquake(ledger: Ledger) -> None:
    for case in (1, 2):
        folder = QUAKES / f"openquake/case_{case}"
        model = toolbox("importmodel", FILE=next(folder.glob("fragility*.xml")))["MODEL"]
        lines = (folder / "expected/dmg_by_asset.csv").read_text().splitlines()[2:]
        worst = 0.0
        for asset, *cells in (line.split(",") for line in lines):
            kind, count, site = ASSETS[asset]
            shaking = [
                row["gmv_PGA"]
                for row in read_rows(folder / "gmf_scenario.csv")
                if row["sid"] == site
            ]
            events = write_table(
                ledger.folder / "events.csv", pga_g=shaking, **{"class": [kind] * len(shaking)}
            )
            expected = toolbox("predictdamage", INPUT=events, MODEL=model)["EXPECTED"]
            shares = np.array([expected[state] for state in ("none", "LS1", "LS2")]) / len(shaking)
            if case == 1:
                worst += ["no_damage", "LS1", "LS2"][shares.argmax()] != cells[-1]
            else:
                worst = max(worst, np.abs(shares - np.array(cells[-3:], float) / count).max())
        what = (
            "assets whose likeliest state differs"
            if case == 1
            else "largest difference, as a share"
        )
        ledger.figure(f"OpenQuake case {case}: {what}", worst, most=0.01)


def _shakemaps(ledger: Ledger) -> None:
    for measure in ("PGA", "PGV", "SA0.3", "SA1.0", "SA3.0"):
        files = [QUAKES / "shakemap4" / name for name in ("grid.xml", "raster.zip")]
        xml, rasters = (
            gdal.Open(toolbox("importshakemap", FILE=f, MEASURE=measure)["OUTPUT"]) for f in files
        )
        gap = np.abs(
            xml.GetRasterBand(1).ReadAsArray() / rasters.GetRasterBand(1).ReadAsArray() - 1
        ).max()
        ledger.figure(f"ShakeMap 4, {measure}: XML against rasters", gap, most=0.001)
    old = gdal.Open(toolbox("importshakemap", FILE=QUAKES / "shakemap35/grid.xml")["OUTPUT"])
    ledger.figure(
        "ShakeMap 3.5: greatest PGA of Loma Prieta (g)", old.GetRasterBand(1).ReadAsArray().max()
    )


def _kampen(ledger: Ledger) -> None:
    buildings, depth = DATA / "flood/kampen_buildings.shp.zip", DATA / "flood/kampen_depth.tif"
    layer = toolbox("native:reprojectlayer", INPUT=buildings, TARGET_CRS="EPSG:28992")["OUTPUT"]
    water = {"QUANTITY": "water_depth", "UNIT": "dm", "NODATA": "zero", "OUTPUT_FIELD": "depth_m"}
    layer = toolbox("joinhazardraster", INPUT=layer, HAZARD=depth, **water)["OUTPUT"]
    model = toolbox("importmodel", BUILT_IN="jrc_europe")["MODEL"]
    layer = toolbox("predictdamage", INPUT=layer, MODEL=model)["OUTPUT"]
    layer = toolbox("estimateloss", INPUT=layer, PRICE=1000)["OUTPUT"]
    cells = toolbox("summarise", INPUT=layer, CELL_SIZE=500, REPORT=ledger.folder / "kampen.html")[
        "OUTPUT"
    ]
    centres = [cell.geometry().centroid().asPoint() for cell in QgsVectorLayer(cells).getFeatures()]
    theirs = peer("kampen", buildings, depth, DATA / "flood/jrc_residential.csv", 1000, 500)[
        "cells"
    ]
    theirs = np.array([theirs.get(f"{at.x() // 500:.0f},{at.y() // 500:.0f}", 0) for at in centres])
    ours = np.nan_to_num(column(cells, "loss"))
    ledger.row(
        "Kampen, at 1,000 a square metre",
        cells=len(ours),
        loss=ours.sum(),
        exactextract=theirs.sum(),
    )
    ledger.figure(
        "Kampen: largest difference in a cell, relative",
        (np.abs(ours - theirs) / (theirs + 1)).max(),
        most=1e-3,
    )


def _hazus(ledger: Ledger) -> None:
    survey = hurricane_survey()
    curves = toolbox("predictdamage", INPUT=survey["INPUT"], MODEL=hazus_by_roof())["OUTPUT"]
    five = [column(curves, f"pred_p{rank}") for rank in range(5)]
    merged = {"a": five[0], "b": five[1] + five[2], "c": five[3] + five[4]}
    table = write_table(ledger.folder / "hazus.csv", rating=column(curves, "rating"), **merged)
    scored = {
        "Hazus curves": toolbox(
            "evaluate", INPUT=table, TARGET="rating", STATES=STATES, PROBABILITIES="a;b;c"
        )
    }
    scored["learned, each storm held out"] = toolbox("trainmodel", **survey | {"PRIOR": None})
    scored["the same with the prior, as shipped"] = toolbox("trainmodel", **survey)
    for name, scores in scored.items():
        ledger.row(
            name,
            rps=scores["RANKED_PROBABILITY_SCORE"],
            accuracy=scores["ACCURACY"],
            f1=scores["MACRO_F1"],
        )

    town, shipped = lake_charles(), toolbox("importmodel", BUILT_IN="us_hurricane")["MODEL"]
    houses = {
        "year_built": column(town, "YearBuilt"),
        **{name: column(town, name) for name in ("stories", "roof_shape")},
    }
    for mph in (60, 70, 90, 130):
        table = write_table(
            ledger.folder / "town.csv", **houses, gust_ms=houses["stories"] * 0 + mph * 0.44704
        )
        result = toolbox("predictdamage", INPUT=table, MODEL=shipped)
        share = 1 - result["EXPECTED"]["none"] / result["PREDICTED"]
        ledger.figure(
            f"Share of Lake Charles damaged at {mph} mph", share, most=0.02 if mph == 60 else None
        )


def run(ledger: Ledger) -> None:
    for check in (_laquila, _openquake, _shakemaps, _kampen, _hazus):
        check(ledger)
