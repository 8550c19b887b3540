"""The flood paper's range of a ratio: the 5% to 95% of a forest's trees."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..threads import slices, thread_map
from .encoding import matrix_reader
from .inputs import Column
from .model import Model
from .outcomes import Ratio
from .steps import Chain
from .trees import Trees


def has_tree_range(model: Model) -> bool:
    """Whether the model is a forest that predicts a ratio."""
    last = model.predictor.steps[-1:] if isinstance(model.predictor, Chain) else []
    is_forest = model.card.get("learner") in ("random_forest", "extra_trees")
    return is_forest and isinstance(model.outcome, Ratio) and any(type(s) is Trees for s in last)


def tree_range(model: Model, columns: Mapping[str, Column]) -> Floats | None:
    """Both ends for each row, or None for any other kind of model."""
    if not has_tree_range(model):
        return None
    *before, forest = model.predictor.steps  # type: ignore[attr-defined]
    each_tree, read = Chain([*before, forest.separately()]), matrix_reader(model.blocks, columns)

    def ends(part: slice) -> Floats:
        return np.quantile(each_tree(read(part)), [0.05, 0.95], axis=1).T.clip(0, 1)

    result = np.vstack(thread_map(ends, slices(len(columns[model.inputs[0].name]), 2048)))
    return result * model.fade.factor(columns)[:, None] if model.fade else result
