"""The flood paper's range of a ratio: the 5% to 95% of a forest's trees."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..threads import slices, thread_map
from .encoding import matrix_reader
from .inputs import Column
from .model import Model
from .outcomes import Ratio
from .steps import parts_of
from .trees import Trees


def tree_range(model: Model, columns: Mapping[str, Column]) -> Floats | None:
    """Both ends for each row, or None for any model but a forest that predicts a ratio."""
    forests = [part for part in parts_of(model.predictor) if isinstance(part, Trees)]
    is_forest = model.card.get("learner") in ("random_forest", "extra_trees") and len(forests) == 1
    if not (is_forest and isinstance(model.outcome, Ratio)):
        return None
    each_tree, read = forests[0].separately(), matrix_reader(model.blocks, columns)
    each_tree.width(sum(block.width for block in model.blocks))

    def ends(part: slice) -> Floats:
        return np.quantile(each_tree(read(part)), [0.05, 0.95], axis=1).T.clip(0, 1)

    result = np.vstack(thread_map(ends, slices(len(columns[model.inputs[0].name]), 2048)))
    return result * model.fade.factor(columns)[:, None] if model.fade else result
