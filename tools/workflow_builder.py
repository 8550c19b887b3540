"""Writing a .model3 file from a short description, laid out in rows and columns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF

_COLUMN, _ROW = 270, 125


def _at(column: float, row: float) -> QPointF:
    return QPointF(130 + column * _COLUMN, 50 + row * _ROW)


@dataclass
class Several:
    """A parameter's value that joins several sources."""

    parts: list[Any]


@dataclass
class Step:
    """A step, which as a parameter's value stands for its OUTPUT."""

    name: str

    def __getitem__(self, output: str) -> Source:
        return Source.fromChildOutput(self.name, output)


def _sources(value: Any) -> list[Source]:
    if isinstance(value, Several):
        return [source for part in value.parts for source in _sources(part)]
    if isinstance(value, Step):
        return [value["OUTPUT"]]
    return [value if isinstance(value, Source) else Source.fromStaticValue(value)]


class Workflow:
    """A model whose dialog lists the inputs in the order that they are added."""

    def __init__(self, name: str, summary: str) -> None:
        self.model = QgsProcessingModelAlgorithm(name, "Workflows", "workflows")
        self.model.setHelpContent(
            {"ALG_DESC": summary, "SHORT_DESCRIPTION": summary.split(". ")[0]}
        )
        self.order: list[str] = []

    def input(self, definition: Any, column: float, row: float) -> Source:
        """Add one of the workflow's own parameters."""
        component = QgsProcessingModelParameter(definition.name())
        component.setPosition(_at(column, row))
        self.model.addModelParameter(definition, component)
        self.order.append(definition.name())
        return Source.fromModelParameter(definition.name())

    def step(
        self,
        label: str,
        algorithm: str,
        column: float,
        row: float,
        results: dict[str, str] | None = None,
        **parameters: Any,
    ) -> Step:
        """Add an algorithm. `results` names the outputs that the workflow hands on."""
        child = QgsProcessingModelChildAlgorithm(f"damagecast:{algorithm}")
        child.setChildId(label.lower().replace(" ", "_"))
        child.setDescription(label)
        child.setPosition(_at(column, row))
        for name, value in parameters.items():
            child.addParameterSources(name, _sources(value))
        outputs = {}
        for position, (output, name) in enumerate((results or {}).items()):
            outputs[name] = QgsProcessingModelOutput(name, name)
            outputs[name].setChildId(child.childId())
            outputs[name].setChildOutputName(output)
            outputs[name].setPosition(_at(column + 1, row + 0.1 + 0.5 * position))
        child.setModelOutputs(outputs)
        return Step(self.model.addChildAlgorithm(child))

    def save(self, folder: Path) -> None:
        """Check and write the workflow."""
        self.model.setParameterOrder(self.order)
        self.model.updateDestinationParameters()
        valid, problems = self.model.validate()
        if not valid or not self.model.toFile(str(folder / f"{self.model.name()}.model3")):
            raise RuntimeError(problems)
