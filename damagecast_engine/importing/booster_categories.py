"""XGBoost's categorical splits, as a column for each set of categories that one asks about."""

from typing import Any

import numpy as np
import xgboost

from ..arrays import Floats
from ..errors import InputError
from ..learners.boosters import Question, category_questions
from ..limits import MODEL_COLUMNS, require_at_most


def booster_columns(
    booster: xgboost.Booster, names: list[str]
) -> tuple[list[Question], dict[str, tuple[list[Any], Floats]]]:
    """The columns, input by input; and each categorical input's values, with its lookup table."""
    stored = booster.get_categories(export_to_arrow=True)
    known = [None] * len(names) if stored.empty() else [values for _, values in stored.to_arrow()]
    questions = sorted(category_questions(booster))
    require_at_most(MODEL_COLUMNS, len(names) + len(questions), "different categorical splits")
    columns: list[Question] = []
    tables = {}
    for feature, (name, values) in enumerate(zip(names, known, strict=True)):
        own = [question for question in questions if question[0] == feature]
        if values is None and not own:
            columns.append((feature, ()))
            continue
        categories = _readable(values, name)
        # An unknown category goes the way of a blank.
        table = np.full((len(categories) + 2, len(own)), np.nan)
        for column, (_, codes) in enumerate(own):
            table[:-2, column] = np.isin(np.arange(len(categories)), codes)
        columns += own
        tables[name] = categories, table
    return columns, tables


def _readable(values: Any, name: str) -> list[Any]:
    if values is None:
        raise InputError(
            f"The model does not name the categories of '{name}'. "
            "Train it on a data frame, with XGBoost 3.1 or later."
        )
    if values.type == "string" and not values.buffers()[-1].to_pybytes().isascii():
        raise InputError(
            f"XGBoost garbles category names that are not ASCII, as those of '{name}'. "
            "Rename them, or train with a OneHotEncoder."
        )
    return list(values.to_pylist())
