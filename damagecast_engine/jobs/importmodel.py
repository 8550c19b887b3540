"""Turn curves, another library's model or a built-in model into a model file."""

import json
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..feedback import Feedback
from ..importing.curve_sets import CurveSet
from ..importing.curve_tables import CurveTable
from ..importing.measures import required_measure
from ..importing.nrml import read_nrml
from ..io.layers import Layer
from ..io.model_file import load_model, save_model
from ..io.tables import read_bytes, read_table
from ..io.xml_files import parse_xml
from ..models.model import Model
from .rules import rule_rows

_RESOURCES = Path(__file__).resolve().parents[2] / "resources"


def run(
    file: Path | None,
    built_in: str | None,
    classes: list[list[str]],
    class_table: Layer | None,
    class_field: str,
    measure: str | None,
    unit: str,
    depth_from: str,
    ratio_scale: str,
    states: str | None,
    features: str | None,
    trust: bool,
    name: str | None,
    model: Path,
    feedback: Feedback,
) -> dict[str, str]:
    """Write the model, and return the names of its inputs."""
    card = {}
    if built_in and not file:
        card = json.loads((_RESOURCES / "built_in.json").read_text("utf-8"))[built_in]
        file = _RESOURCES / card.pop("file")
    elif built_in or not file:
        raise InputError("Give either FILE or BUILT_IN.")
    classes = rule_rows(classes, class_table, "class", "curve")

    kind, source = file.suffix.lower(), None
    if kind == ".dcmodel":
        result = load_model(file)
    elif kind in (".json", ".ubj", ".model", ".bst", ".joblib", ".pkl", ".pickle"):
        result = _fitted(file, features, states, ratio_scale, trust)
    else:
        source = _curves(file, measure, None if unit == "auto" else unit, ratio_scale, depth_from)
        if only := card.pop("curve", None):
            (curve,) = (each for each in source.curves if each.curve.name == only)
            source = replace(
                source, curves=[replace(curve, curve=replace(curve.curve, name="residential"))]
            )
        result = replace(source, states=card.pop("states", source.states)).model(
            classes, class_field
        )
    if classes and source is None:
        raise InputError("CLASSES applies only to curves.")

    described = card.pop("inputs", {})
    inputs = [
        replace(each, description=described.get(each.name, each.description))
        for each in result.inputs
    ]
    card = {"name": file.stem} | result.card | card | ({"name": name} if name else {})
    save_model(replace(result, inputs=inputs, card=card), model)
    needed = [each.name for each in result.inputs if not each.optional]
    feedback.info(f"The model needs the fields {', '.join(needed)}.")
    return {"INPUTS": ";".join(needed)}


def _curves(
    file: Path, measure: str | None, unit: str | None, scale: str, depth_from: str
) -> CurveSet:
    if file.suffix.lower() == ".xml":
        curves = read_nrml(parse_xml(read_bytes(file), file.name))
    else:
        curves = CurveTable(read_table(file).to_pandas(), measure, unit, scale, depth_from).read()
    return curves.only(required_measure(measure)) if measure else curves


def _fitted(file: Path, features: str | None, states: str | None, scale: str, trust: bool) -> Model:
    from ..importing.fitted_models import import_fitted, load_booster, load_joblib

    runs_code = file.suffix.lower() in (".joblib", ".pkl", ".pickle")
    original = load_joblib(file, trust) if runs_code else load_booster(read_bytes(file), file.name)
    names = [name.strip() for name in (features or "").replace(",", ";").split(";") if name.strip()]
    return import_fitted(original, names, states, scale)
