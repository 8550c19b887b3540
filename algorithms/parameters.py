"""Short ways to declare parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMatrix,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from ..bridge.text import tr

_MODEL_FILES = "DamageCast models (*.dcmodel)"


def advanced(*parameters: Any) -> list[Any]:
    """Put parameters under Advanced."""
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return list(parameters)


def layer(name: str = "INPUT", label: str = "Buildings", optional: bool = False) -> Any:
    """Any vector layer. Tables count too, because their columns may hold geometry."""
    types = [QgsProcessing.SourceType.TypeVector]
    return QgsProcessingParameterFeatureSource(name, tr(label), types, optional=optional)


def raster(name: str, label: str, optional: bool = False) -> Any:
    """A raster layer."""
    return QgsProcessingParameterRasterLayer(name, tr(label), optional=optional)


def field(
    name: str, label: str, of: str = "INPUT", optional: bool = False, default: str | None = None
) -> Any:
    """One field of a layer."""
    return QgsProcessingParameterField(name, tr(label), default, of, optional=optional)


def fields(name: str, label: str, of: str = "INPUT", optional: bool = False) -> Any:
    """Several fields of a layer."""
    return QgsProcessingParameterField(
        name, tr(label), None, of, allowMultiple=True, optional=optional
    )


def choice(
    name: str,
    label: str,
    options: Sequence[str],
    optional: bool = False,
    default: str | None = None,
) -> Any:
    """One of some words. The first is the usual default, and an optional choice has none."""
    default = None if optional else default or options[0]
    return QgsProcessingParameterEnum(
        name, tr(label), list(options), False, default, optional, True
    )


def choices(name: str, label: str, options: Sequence[str]) -> Any:
    """Any number of some words."""
    return QgsProcessingParameterEnum(name, tr(label), list(options), True, None, True, True)


def number(
    name: str,
    label: str,
    default: float | None = None,
    least: float = 0,
    most: float = 1e12,
    whole: bool = False,
) -> Any:
    """A number, which is optional if it has no default."""
    types = QgsProcessingParameterNumber.Type
    kind = types.Integer if whole else types.Double
    most = min(most, 2**31 - 1) if whole else most
    return QgsProcessingParameterNumber(
        name, tr(label), kind, default, default is None, least, most
    )


def text(name: str, label: str, default: str | None = None) -> Any:
    """A line of text, which is optional if it has no default."""
    return QgsProcessingParameterString(name, tr(label), default, optional=default is None)


def flag(name: str, label: str, default: bool = False) -> Any:
    """A check box."""
    return QgsProcessingParameterBoolean(name, tr(label), default)


def table(name: str, label: str, *headers: str) -> Any:
    """An optional table that the user types in."""
    return QgsProcessingParameterMatrix(
        name, tr(label), 1, False, list(map(tr, headers)), optional=True
    )


def file(name: str, label: str, kinds: str = "All files (*.*)", optional: bool = False) -> Any:
    """A file to read."""
    return QgsProcessingParameterFile(name, tr(label), optional=optional, fileFilter=tr(kinds))


def model(name: str = "MODEL", label: str = "Model", optional: bool = False) -> Any:
    """A model file to read."""
    return file(name, label, _MODEL_FILES, optional)


def output_field(default: str) -> Any:
    """The name of the one new field."""
    return text("OUTPUT_FIELD", "Name of the new field", default)


def prefix(default: str | None = None) -> Any:
    """The start of the new fields' names."""
    return text("PREFIX", "Prefix for the new fields", default)


def output(label: str, name: str = "OUTPUT", optional: bool = False) -> Any:
    """A layer to write."""
    return QgsProcessingParameterFeatureSink(name, tr(label), optional=optional)


def model_output() -> Any:
    """A model file to write."""
    return QgsProcessingParameterFileDestination("MODEL", tr("Model"), tr(_MODEL_FILES))


def report(optional: bool = True) -> Any:
    """An HTML report to write."""
    kinds = tr("HTML files (*.html)")
    return QgsProcessingParameterFileDestination("REPORT", tr("Report"), kinds, optional=optional)


def figure(name: str, label: str) -> Any:
    """A number among the results."""
    return QgsProcessingOutputNumber(name, tr(label))


def seed() -> Any:
    """The seed of anything random."""
    return number("SEED", "Random seed", 0, most=1e9, whole=True)


def level() -> Any:
    """The chance that an interval holds the outcome."""
    return number("LEVEL", "Level of the intervals", 0.9, least=0.5, most=0.99)


def threshold() -> Any:
    """The damage ratio that matters."""
    return number("THRESHOLD", "Threshold of a ratio, on its scale (a tenth by default)", most=100)


def mapping() -> Any:
    """Pairs of a model's input and a layer's field."""
    return table(
        "MAPPING", "Fields with other names than the model's", "Model input", "Layer field"
    )


def check_units() -> Any:
    """Whether to refuse a hazard that is far beyond the model's."""
    return flag("CHECK_UNITS", "Refuse a hazard that seems to be in another unit", True)


def prediction_prefix() -> Any:
    """The start of the names of a prediction that the layer holds."""
    return text("PREFIX", "Prefix of the prediction's fields", "pred")


def ratio_scale() -> Any:
    """The value of total damage."""
    return choice("RATIO_SCALE", "Ratio of total damage", ("auto", "1", "100"))


def raster_output(label: str) -> Any:
    """A GeoTIFF to write."""
    return QgsProcessingParameterRasterDestination("OUTPUT", tr(label))


def count() -> Any:
    """The field that says how many buildings a row stands for."""
    return field("COUNT", "Buildings in each row (one by default)", optional=True)


def state() -> Any:
    """The lowest state that counts as damaged."""
    return text("STATE", "Lowest state that counts as damaged (any damage by default)")


def total_figures() -> list[Any]:
    """A total and its interval."""
    labels = {
        "TOTAL": "Expected total",
        "TOTAL_LOW": "Low end of the total",
        "TOTAL_HIGH": "High end of the total",
    }
    return [figure(name, label) for name, label in labels.items()]


def height_unit() -> Any:
    """The unit of a raster of heights."""
    return choice(
        "UNIT", "Unit of height (the raster's own, or else metres)", ("auto", "m", "cm", "ft")
    )
