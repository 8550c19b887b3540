"""Matching each of a model's inputs to a field, a hazard raster or one curve."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtWidgets import QComboBox, QFormLayout, QHBoxLayout, QWidget

from ..bridge.text import tr
from .widgets import choice_box, plain_label

FIELD, RASTER, CURVE = "field", "raster", "curve"
# By the start of an input's name: its quantity, and words in the name of a raster that holds it.
_HAZARDS = {
    "gust": ("gust", ("gust",)),
    "wind": ("sustained_wind", ("wind",)),
    "depth": ("water_depth", ("depth", "surge", "flood")),
    "pga": ("shaking", ("pga",)),
    "pgv": ("shaking", ("pgv",)),
}
_UNITS = {"m": ("m", "cm", "ft"), "m/s": ("m/s", "km/h", "mph", "kt"), "g": ("g", "%g")}


def _hazard(name: str) -> tuple[str, tuple[str, ...]]:
    stem = name.lower().partition("_")[0]
    return _HAZARDS.get(stem, ("other", (stem,)))


class InputsForm(QWidget):
    """A row for each input that the model needs."""

    def __init__(self) -> None:
        super().__init__()
        self.sources: dict[str, QComboBox] = {}
        self._units: dict[str, QComboBox] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(1)

    def fill(
        self, inputs: list[dict[str, Any]], layer: QgsVectorLayer | None, curves: list[str]
    ) -> None:
        """Offer the layer's fields and the project's rasters. Earlier choices stay."""
        before = {name: box.currentData() for name, box in self.sources.items()}
        units = {name: box.currentText() for name, box in self._units.items()}
        while self._form.rowCount():
            self._form.removeRow(0)
        self.sources, self._units = {}, {}
        fields = layer.fields().names() if layer else []
        rasters = [
            each
            for each in QgsProject.instance().mapLayers().values()
            if isinstance(each, QgsRasterLayer) and each.providerType() == "gdal"
        ]
        for each in (each for each in inputs if not each["optional"]):
            name, box, row = each["name"], choice_box(), QHBoxLayout()
            options = [(field, [FIELD, field]) for field in fields]
            guesses = [[FIELD, field] for field in fields if field.lower() == name.lower()]
            row.addWidget(box, 1)
            if each["kind"] == "hazard":
                options += [(tr("Raster: {}").format(r.name()), [RASTER, r.id()]) for r in rasters]
                guesses += [
                    [RASTER, r.id()]
                    for r in rasters
                    if any(word in r.name().lower() for word in _hazard(name)[1])
                ]
                self._units[name] = unit = QComboBox(toolTip=tr("The raster's unit"))
                unit.addItems(["auto", *_UNITS.get(each["base_unit"], ())])
                unit.setCurrentText(units.get(name, "auto"))
                box.currentIndexChanged.connect(
                    lambda _, b=box, u=unit: u.setEnabled(b.currentData()[0] == RASTER)
                )
                row.addWidget(unit)
            elif each["kind"] == "category":
                options += [(tr("All are {}").format(curve), [CURVE, curve]) for curve in curves]
            for label, source in [(tr("Choose…"), ["", ""]), *options]:
                box.addItem(label, source)
            offered = [source for _, source in options]
            box.setCurrentIndex(
                next(
                    (offered.index(g) + 1 for g in [before.get(name), *guesses] if g in offered), 0
                )
            )
            self.sources[name] = box
            self._form.addRow(plain_label(name, wrap=False), row)
            self._form.addRow(plain_label(each["covers"], small=True))

    def chosen(self, kind: str) -> dict[str, str]:
        """The inputs that come from one kind of source. The kind "" is for those not chosen yet."""
        sources = {name: box.currentData() for name, box in self.sources.items()}
        return {name: source for name, (found, source) in sources.items() if found == kind}

    def joins(self) -> dict[str, dict[str, Any]]:
        """For each input from a raster, the parameters that join it."""
        return {
            name: {
                "HAZARD": raster,
                "QUANTITY": _hazard(name)[0],
                "UNIT": self._units[name].currentText(),
            }
            for name, raster in self.chosen(RASTER).items()
        }
