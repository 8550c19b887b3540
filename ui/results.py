"""The expected counts, and what was predicted for the building that the user clicks."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtWidgets import QVBoxLayout, QWidget

from ..bridge.styles import colours
from ..bridge.text import tr
from ..bridge.values import is_blank
from .bars import Bars
from .widgets import plain_label


class Results(QWidget):
    """Follows the selection in the layer of results."""

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.layer_id, self._prefix = "", ""
        self._states: list[str] = []
        self.counts, self.chances = Bars(), Bars()
        self.warnings, self.building, self.reasons = (
            plain_label(small=True),
            plain_label(bold=True),
            plain_label(),
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        heading = plain_label(tr("Expected buildings"), bold=True)
        for widget in (
            heading,
            self.counts,
            self.warnings,
            self.building,
            self.chances,
            self.reasons,
        ):
            layout.addWidget(widget)

    def show_results(
        self,
        layer: QgsVectorLayer,
        prefix: str,
        states: list[str],
        expected: dict[str, float],
        warnings: list[str],
    ) -> None:
        """Show a prediction's totals."""
        self.layer_id, self._prefix, self._states = layer.id(), prefix, states
        names = states or list(expected)
        shades = colours("damage", len(names))
        self.counts.set_bars(
            [(n, expected[n], f"{expected[n]:,.0f}", c) for n, c in zip(names, shades)]
        )
        self.warnings.setText("\n".join(warnings[:4]))
        layer.selectionChanged.connect(self._show_building)
        self._show_building()
        self.show()

    def _show_building(self) -> None:
        layer = QgsProject.instance().mapLayer(self.layer_id)
        feature = next(layer.getSelectedFeatures(), None) if layer else None

        def value(name: str) -> Any:
            index = feature.fields().lookupField(f"{self._prefix}_{name}") if feature else -1
            return (
                None if feature is None or index < 0 or is_blank(feature[index]) else feature[index]
            )

        chances = [value(f"p{rank}") for rank in range(len(self._states))]
        shades = colours("damage", len(self._states))
        known = zip(self._states, chances, shades)
        self.chances.set_bars(
            [(name, p, f"{p:.0%}", shade) for name, p, shade in known if p is not None]
        )
        said = value("state")
        if value("value") is not None:
            said = f"{value('value'):.3g}"
            said += (
                f" ({value('low'):.2g} – {value('high'):.2g})" if value("low") is not None else ""
            )
        title = tr("This building is mapped as: {}").format(said or tr("no prediction"))
        self.building.setText(tr("Click a building to see why.") if feature is None else title)
        self.reasons.setText("\n".join(filter(None, map(value, ("why1", "why2", "why3", "note")))))
