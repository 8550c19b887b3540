"""Printing measured figures beside their targets, and reading results back."""

import csv
import gzip
import json
import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from qgis.core import QgsFeatureRequest, QgsVectorLayer

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("DAMAGECAST_DATA", ROOT.parent / "shared/data")).resolve()


@dataclass
class Ledger:
    """`folder` is for the files that a study makes."""

    folder: Path
    missed: int = 0

    def figure(
        self, label: str, value: float, least: float | None = None, most: float | None = None
    ) -> None:
        """Print a figure, and whether it is within any bounds."""
        bounds = [
            f"{sign} {bound:g}"
            for sign, bound in ((">=", least), ("<=", most))
            if bound is not None
        ]
        met = (least is None or value >= least) and (most is None or value <= most)
        self.missed += not met
        verdict = f"  {'met' if met else 'MISSED'} ({', '.join(bounds)})" if bounds else ""
        text = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        print(f"{label:<76}{text:>11}{verdict}", flush=True)

    def row(self, label: str, **values: float) -> None:
        """Print several figures that have no target."""
        print(f"{label:<44}" + "  ".join(f"{k} {v:.4g}" for k, v in values.items()), flush=True)


def column(path: object, name: str) -> np.ndarray:
    """A field of a result: floats with NaN for NULL, or else objects with None."""
    layer = QgsVectorLayer(str(path))
    request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
    request.setSubsetOfAttributes([name], layer.fields())
    values = [feature[name] for feature in layer.getFeatures(request)]
    plain = [value if isinstance(value, (int, float, str)) else None for value in values]
    return np.array(plain, float if layer.fields().field(name).isNumeric() else object)


def read_rows(path: Path) -> list[dict[str, str]]:
    """A CSV file's rows."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, **columns: Iterable) -> Path:
    """A CSV file, with blanks for NaN and None."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip(*columns.values(), strict=True)
        csv.writer(file).writerows(
            [columns, *([v if v == v else None for v in row] for row in rows)]
        )
    return path


def subset(path: object, condition: str) -> QgsVectorLayer:
    """Some rows of a result."""
    layer = QgsVectorLayer(str(path))
    layer.setSubsetString(condition)
    return layer


def peer(name: str, *arguments: object, environment: str = "engine") -> dict:
    """Run one of `peers.py` outside QGIS's environment."""
    python = ROOT / ".env" / environment / "bin/python"
    command = [
        ROOT / "tools/in-qgis",
        "--engine",
        python,
        "-m",
        "benchmarks.peers",
        name,
        *arguments,
    ]
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PROJ_", "GDAL_"))}
    return json.loads(subprocess.check_output(list(map(str, command)), env=clean, cwd=ROOT))
