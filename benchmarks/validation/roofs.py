"""Roof classification on public chips and an orthophoto, and imputation on two inventories.

The chips' classes are model-labelled from outlines that people drew.
"""

import csv
import io
import time
import zipfile
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsGeometry
from qgis.PyQt.QtGui import QImage, QPainter, QTransform

from tools.session import run as toolbox

from ..ledger import DATA, Ledger, column, peer, subset, write_table

ROOFS = DATA / "roofs"
_SLOT, _ACROSS = 512, 28
_DEGREES_A_PIXEL = 5e-7


def _mosaic(name: str, folder: Path) -> tuple[str, str]:
    """The benchmark chips side by side as one image, and their outlines as buildings on it."""
    with zipfile.ZipFile(ROOFS / f"chips_{name}.zip") as archive:
        rows = [
            row
            for row in csv.DictReader(io.TextIOWrapper(archive.open("labels.csv")))
            if row["in_benchmark"] == "1"
        ]
        sheet = QImage(
            _SLOT * _ACROSS, _SLOT * (len(rows) // _ACROSS + 1), QImage.Format.Format_RGB888
        )
        sheet.fill(0x777777)
        painter, outlines = QPainter(sheet), []
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for at, row in enumerate(rows):
            (folder / name / row["split"] / row["file"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / row["split"] / row["file"]).write_bytes(archive.read(row["file"]))
            chip = QImage.fromData(archive.read(row["file"]))
            scale = min(1, (_SLOT - 80) / max(chip.width(), chip.height()))
            place = QTransform(
                scale, 0, 0, scale, at % _ACROSS * _SLOT + 40, at // _ACROSS * _SLOT + 40
            )
            painter.setTransform(place)
            painter.drawImage(0, 0, chip)
            outlines.append(QgsGeometry.fromWkt(row["outline_px_wkt"]))
            outlines[-1].transform(
                place * QTransform.fromScale(_DEGREES_A_PIXEL, -_DEGREES_A_PIXEL)
            )
        painter.end()
    sheet.save(str(folder / f"{name}.ppm"))
    bounds = [0, 0, sheet.width() * _DEGREES_A_PIXEL, -sheet.height() * _DEGREES_A_PIXEL]
    gdal.Translate(
        str(folder / f"{name}.tif"),
        str(folder / f"{name}.ppm"),
        outputBounds=bounds,
        outputSRS="EPSG:4326",
        creationOptions=["TILED=YES"],
    )
    (folder / f"{name}.ppm").unlink()
    fields = {key: [row[key] for row in rows] for key in ("label", "split", "region")}
    table = write_table(
        folder / f"{name}.csv", **fields, wkt=[outline.asWkt() for outline in outlines]
    )
    return toolbox("preparesurvey", INPUT=table)["OUTPUT"], str(folder / f"{name}.tif")


def _test(model: str, layer: object, imagery: str, **options: object) -> tuple[float, float, float]:
    """Macro F1 with every unknown roof counted as a miss, their share, and roofs a second."""
    started = time.perf_counter()
    result = toolbox("classifyroofs", INPUT=layer, IMAGERY=imagery, MODEL=model, **options)[
        "OUTPUT"
    ]
    seconds, label, said = (
        time.perf_counter() - started,
        column(result, "label"),
        column(result, "roof"),
    )
    scores = [
        2 * ((label == c) & (said == c)).sum() / ((label == c).sum() + (said == c).sum())
        for c in set(label)
    ]
    return np.mean(scores), (said == "unknown").mean(), len(said) / seconds


def _chips(ledger: Ledger) -> str:
    for name in ("detmold", "nz"):
        layer, imagery = _mosaic(name, ledger.folder)
        train, test = (subset(layer, f"split = '{split}'") for split in ("train", "test"))
        learn = {"INPUT": train, "FIELD": "label", "IMAGERY": imagery}
        model = toolbox("trainroofs", **learn, REPORT=ledger.folder / f"{name}.html")["MODEL"]
        f1, unknown, _ = _test(model, test, imagery)
        ledger.figure(
            f"{name}: macro F1 on the test split, with {unknown:.1%} unknown as misses",
            f1,
            least=0.96,
        )
    variants = {
        "float32": toolbox("trainroofs", **learn, EXACT=True)["MODEL"],
        "224 pixels": toolbox("trainroofs", **learn, SIZE=224)["MODEL"],
        "from a folder of chips": toolbox("trainroofs", FOLDER=ledger.folder / "nz/train")["MODEL"],
    }
    for variant, each in {"default": model, **variants}.items():
        f1, unknown, rate = _test(each, test, imagery, EXACT=variant == "float32")
        ledger.row(f"nz, {variant}", macro_f1=f1, unknown=unknown, roofs_a_second=rate)
    scores = []
    for town in sorted(set(column(layer, "region"))):
        own, other = (subset(layer, f"region {sign} '{town}'") for sign in ("=", "!="))
        scores.append(
            _test(toolbox("trainroofs", **learn | {"INPUT": own})["MODEL"], other, imagery)[0]
        )
        ledger.figure(f"  trained on {town}", scores[-1])
    ledger.figure(
        "nz: macro F1 from one town to the other, mean of both ways", np.mean(scores), least=0.88
    )
    return model


def _enschede(ledger: Ledger, model: str) -> None:
    buildings, photo = ROOFS / "enschede/buildings.gpkg", str(ROOFS / "enschede/ortho.tif")
    started = time.perf_counter()
    result = toolbox("classifyroofs", INPUT=buildings, IMAGERY=photo, MODEL=model)["OUTPUT"]
    notes = column(result, "roof_note")
    rate, theirs = (
        (notes != "no imagery").sum() / (time.perf_counter() - started),
        peer("vgg19")["rate"],
    )
    ledger.row(
        "Enschede",
        roofs=len(notes),
        unknown=sum(map(bool, notes)),
        roofs_a_second=rate,
        vgg19=theirs,
    )
    ledger.figure(
        "Enschede: times as fast as VGG-19, from the orthophoto to the layer",
        rate / theirs,
        least=5,
    )
    moved = toolbox("native:translategeometry", INPUT=buildings, DELTA_X=14, DELTA_Y=21)["OUTPUT"]
    moved = toolbox("joinhazardraster", INPUT=moved, HAZARD=photo, STATISTIC="coverage")["OUTPUT"]
    result = toolbox("classifyroofs", INPUT=moved, IMAGERY=photo, MODEL=model)["OUTPUT"]
    seen, unknown = np.nan_to_num(column(result, "hazard")), column(result, "roof") == "unknown"
    ledger.figure(
        f"Enschede: unknown among {(seen < 0.7).sum()} outlines moved onto gaps",
        unknown[seen < 0.7].mean(),
        least=1,
    )
    ledger.figure(
        "Enschede: unknown among those moved elsewhere in the imagery", unknown[seen > 0.95].mean()
    )


def run(ledger: Ledger) -> None:
    _enschede(ledger, _chips(ledger))
    inventories = {
        "atlantic_county": "year_built;plan_area_sqft;stories;occupancy",
        "ames": "year_built;living_area_sqft;first_floor_sqft;building_type;house_style",
    }
    for name, features in inventories.items():
        inputs = {"INPUT": ROOFS / f"{name}.csv.gz", "FIELD": "roof_shape", "FEATURES": features}
        found = toolbox("imputeattribute", **inputs, REPORT=ledger.folder / f"{name}.html")
        label = f"{name}: accuracy (vote {found['VOTE']:.3f}, commonest {found['COMMONEST']:.3f})"
        ledger.figure(
            label, found["ACCURACY"], least=round(max(found["VOTE"], found["COMMONEST"]), 4)
        )
