"""Fill the blanks in a category."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ..columns import labels, spellings
from ..errors import InputError
from ..features.imputation import Imputer, best_radius, held_out_accuracy, roof_factors
from ..feedback import Feedback
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..learners.recipe import Recipe
from ..learners.survey import kind_of
from ..limits import SHARE_CLASSES, require_at_most
from ..models.inputs import read_column
from ..names import canonical

_FEWEST_KNOWN = 10


def run(
    layer: Layer,
    field: str,
    features: list[str],
    radius: float,
    radii: str | None,
    unknown: str | None,
    split_roofs: bool,
    learner: str,
    seed: int,
    output_field: str,
    report: Path | None,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Add the filled field, the chance of each filled value, and a mark on the filled rows."""
    names = [output_field, f"{output_field}_p", f"{output_field}_new"]
    layer.require_free(names, "OUTPUT_FIELD")
    if layer.field(field) in map(layer.field, features):
        raise InputError(f"'{field}' is the field to fill, so it cannot be a feature too.")
    if not re.fullmatch(r"[\d\s,;]*", radii or ""):
        raise InputError(f"RADII must be whole metres, as in '50,80,100,150', and is '{radii}'.")
    tried = [max(float(each), 1) for each in re.findall(r"\d+", radii or "")] or [radius]
    column = layer.column(field)
    column = column.mask(
        column.isin([v for v in column.unique() if unknown and canonical(v) == canonical(unknown)])
    )
    (codes, classes), spelled = labels(column), spellings(column)
    require_at_most(SHARE_CLASSES, len(classes), f"values in '{field}'", "Is it a category?")

    located = np.flatnonzero(layer.shapes.present)
    places, known = layer.shapes.places[located], codes[located]
    blanks, chances = np.flatnonzero(known < 0), np.full(len(layer), np.nan)
    filled, results = codes.copy(), dict[str, Any](FILLED=len(blanks))
    if len(blanks) or report:
        if (known >= 0).sum() < _FEWEST_KNOWN or len(classes) < 2:
            raise InputError(
                f"'{field}' needs {_FEWEST_KNOWN} known rows, of at least two values, to learn from."
            )
        frame = layer.frame(features).iloc[located]
        kinds = {name: kind_of(frame[name]) for name in frame}
        factors = roof_factors(classes) if split_roofs else [np.arange(len(classes))]
        results["RADIUS"] = best_radius(places, known, len(classes), tried)
        columns = {name: read_column(frame[name], kind) for name, kind in kinds.items()}
        imputer = Imputer(
            places, columns, kinds, factors, results["RADIUS"], Recipe(learner, seed=seed)
        )
        found = imputer.chances(imputer.fit(known), known, imputer.features(known, blanks))
        filled[located[blanks]], chances[located[blanks]] = found.argmax(axis=1), found.max(axis=1)
        feedback.progress(0.3)
        accuracy, importance = held_out_accuracy(imputer, known, tried)
        results |= {
            "ACCURACY": accuracy["model"],
            "VOTE": accuracy["vote"],
            "COMMONEST": accuracy["commonest"],
        }
        feedback.info(
            "Held-out accuracy: "
            + ", ".join(f"{name} {share:.1%}" for name, share in accuracy.items())
        )
        if report:
            from ..report.imputation import write_imputation_report

            write_imputation_report(report, field, results, importance)

    texts = [spelled[name] for name in classes]
    fields = [
        Field.text(names[0], f"{field}, filled", filled, texts),
        Field.real(names[1], "Chance that a filled value is right", chances),
        Field.whole(names[2], "1 where the value was filled", 1.0 * np.isfinite(chances)),
    ]
    output.append(layer, fields, styles.categories(names[0], texts, "classes", "unknown"))
    return results
