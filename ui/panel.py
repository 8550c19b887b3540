"""The "Assess damage" panel: a thin layer over the algorithms."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayerProxyModel, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.gui import QgsDockWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import (
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ..bridge.built_in import built_in_models
from ..bridge.text import tr
from .first_run import SetupOffer, engine_is_ready
from .inputs_form import CURVE, FIELD, InputsForm
from .results import Results
from .runner import Runner, Steps
from .widgets import choice_box, plain_label

_TEMPORARY = "TEMPORARY_OUTPUT"
# Reasons cost some forty predictions for each building.
_MOST_ROWS_WITH_REASONS = 100_000


class Panel(QgsDockWidget):
    """Pick buildings and a model, match its inputs, and run."""

    def __init__(self, iface: Any, offer: SetupOffer) -> None:
        super().__init__(tr("Assess damage"), iface.mainWindow(), objectName="DamageCastPanel")
        self.iface, self.offer, self.runner = iface, offer, Runner(self)
        self.card: dict[str, Any] = {}
        self._model_file = ""

        self.sample_button = QPushButton(tr("Load the sample town"))
        self.buildings, self.models = QgsMapLayerComboBox(minimumContentsLength=10), choice_box()
        self.buildings.setFilters(QgsMapLayerProxyModel.Filter.VectorLayer)
        for name, card in built_in_models().items():
            self.models.addItem(card["name"], name)
        self.browse_button = QPushButton(tr("File…"))
        self.about, self.card_button = (
            plain_label(small=True),
            QPushButton(tr("Show the model's card")),
        )
        self.inputs, self.results = InputsForm(), Results()
        self.run_button, self.cancel_button = QPushButton(tr("Run")), QPushButton(tr("Cancel"))
        self.progress, self.message = QProgressBar(), plain_label(bold=True)
        self._lay_out()

        self.sample_button.clicked.connect(lambda: self._start(self._load_sample()))
        self.browse_button.clicked.connect(self._browse)
        self.card_button.clicked.connect(self._open_card)
        self.run_button.clicked.connect(self._run)
        self.cancel_button.clicked.connect(self.runner.cancel)
        self.models.currentIndexChanged.connect(self.read_model)
        self.buildings.layerChanged.connect(self._match_inputs)
        self.runner.progressed.connect(self.progress.setValue)
        self.runner.ended.connect(self._ended)
        offer.succeeded.connect(self.read_model)
        QgsProject.instance().layersAdded.connect(self._match_inputs)
        QgsProject.instance().layersRemoved.connect(self._match_inputs)
        self._ended("")

    def _lay_out(self) -> None:
        def side_by_side(wide: QWidget, narrow: QWidget) -> QHBoxLayout:
            row = QHBoxLayout()
            row.addWidget(wide, 1)
            row.addWidget(narrow)
            return row

        self._choices = QWidget()
        # A form would cut off the wrapped text about the model.
        choices, form = QVBoxLayout(self._choices), QFormLayout()
        choices.setContentsMargins(0, 0, 0, 0)
        form.addRow(tr("Buildings"), self.buildings)
        form.addRow(tr("Model"), side_by_side(self.models, self.browse_button))
        choices.addWidget(self.sample_button)
        choices.addLayout(form)
        for widget in (self.about, self.card_button, self.inputs, self.run_button):
            choices.addWidget(widget)
        page = QWidget()
        column = QVBoxLayout(page)
        column.addWidget(self._choices)
        column.addLayout(side_by_side(self.progress, self.cancel_button))
        column.addWidget(self.message)
        column.addWidget(self.results)
        column.addStretch()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setMinimumWidth(52 * self.fontMetrics().averageCharWidth())
        scroller.setWidget(page)
        self.setWidget(scroller)

    def _start(self, steps: Steps) -> None:
        if not engine_is_ready():
            self.message.setText(tr("Set up the engine first, with the button above the map."))
            self.offer.show()
        elif not self.runner.is_busy:
            self._show_busy(True, "")
            self.runner.start(steps)

    def _ended(self, error: str) -> None:
        self._show_busy(False, error)

    def _show_busy(self, busy: bool, message: str) -> None:
        self._choices.setEnabled(not busy)
        self.card_button.setEnabled(bool(self.card))
        self.progress.reset()
        self.progress.setVisible(busy)
        self.cancel_button.setVisible(busy)
        self.message.setText(message)
        self.message.setVisible(bool(message) or not engine_is_ready())

    def _browse(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, tr("Model"), "", tr("DamageCast models (*.dcmodel)")
        )
        if path:
            self.add_model(path)

    def add_model(self, path: str) -> None:
        """Offer a model file, and choose it."""
        self.models.addItem(Path(path).name, path)
        self.models.setCurrentIndex(self.models.count() - 1)

    def read_model(self) -> None:
        """Show the chosen model's card and inputs."""
        self._start(self._describe())

    def _describe(self) -> Steps:
        self.card, chosen = {}, self.models.currentData()
        self.about.clear()
        self._match_inputs()
        if chosen in built_in_models():
            chosen = (yield "importmodel", {"BUILT_IN": chosen, "MODEL": _TEMPORARY})["MODEL"]
        self._model_file, self.card = chosen, (yield "describemodel", {"MODEL": chosen})
        self.about.setText(
            " ".join(filter(None, map(self.card.get, ("DESCRIPTION", "VERDICT", "LIMITS"))))
        )
        self._match_inputs()

    def _open_card(self) -> None:
        def steps() -> Steps:
            written = yield "describemodel", {"MODEL": self._model_file, "REPORT": _TEMPORARY}
            QDesktopServices.openUrl(QUrl.fromLocalFile(written["REPORT"]))

        self._start(steps())

    def _match_inputs(self) -> None:
        curves = (
            self.card.get("CURVES", []) if self.models.currentData() in built_in_models() else []
        )
        self.inputs.fill(self.card.get("INPUTS", []), self.buildings.currentLayer(), curves)

    def _load_sample(self) -> Steps:
        folder = Path((yield "sampledata", {"OUTPUT": _TEMPORARY})["OUTPUT"])
        for name in ("surge", "gust"):
            raster = QgsProject.instance().addMapLayer(
                QgsRasterLayer(str(folder / f"{name}.tif"), f"{name} (synthetic)")
            )
            QgsProject.instance().layerTreeRoot().findLayer(raster).setItemVisibilityChecked(False)
        for name in ("coast", "buildings"):
            layer = QgsProject.instance().addMapLayer(
                QgsVectorLayer(str(folder / f"{name}.gpkg"), f"{name} (synthetic)")
            )
        self.buildings.setLayer(layer)
        self.iface.setActiveLayer(layer)
        self.iface.zoomToActiveLayer()
        self.models.setCurrentIndex(self.models.findData("us_hurricane"))
        yield from self._describe()

    def _run(self) -> None:
        layer, open_inputs = self.buildings.currentLayer(), self.inputs.chosen("")
        if not self.card:
            self.read_model()
        elif layer is None:
            self._ended(tr("Add a layer of buildings, or load the sample town."))
        elif open_inputs:
            self._ended(tr("Choose a field or a raster for {}.").format(", ".join(open_inputs)))
        else:
            self._start(self._assess(layer))

    def _assess(self, buildings: QgsVectorLayer) -> Steps:
        layer, model, mapping = buildings.id(), self._model_file, self.inputs.chosen(FIELD)
        taken, rows = (
            [name.lower() for name in buildings.fields().names()],
            buildings.featureCount(),
        )

        def unused(name: str, ending: str = "") -> str:
            # The end of a name must stay, because it sets the unit.
            return unused(f"new_{name}", ending) if f"{name}{ending}".lower() in taken else name

        joins, curves = self.inputs.joins(), self.inputs.chosen(CURVE).values()
        for curve in curves:
            one = {
                "BUILT_IN": self.models.currentData(),
                "CLASSES": ["*", curve],
                "MODEL": _TEMPORARY,
            }
            model = (yield "importmodel", one)["MODEL"]
        for name, join in joins.items():
            mapping[name] = unused(name)
            layer = (
                yield (
                    "joinhazardraster",
                    {"INPUT": layer, "OUTPUT_FIELD": mapping[name], "OUTPUT": _TEMPORARY, **join},
                )
            )["OUTPUT"]
        prefix = unused("pred", "_note")
        predicted = yield (
            "predictdamage",
            {
                "INPUT": layer,
                "MODEL": model,
                "MAPPING": [name for pair in mapping.items() for name in pair],
                "PREFIX": prefix,
                "REASONS": rows <= _MOST_ROWS_WITH_REASONS,
                "OUTPUT": _TEMPORARY,
            },
        )
        result = QgsProject.instance().addMapLayer(
            QgsVectorLayer(predicted["OUTPUT"], tr("Predicted damage"))
        )
        self.results.show_results(
            result, prefix, self.card["STATES"], predicted["EXPECTED"], self.runner.warnings
        )
        self.iface.setActiveLayer(result)
        self.iface.actionSelect().trigger()
