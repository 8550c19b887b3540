"""Joining a learned model to published curves."""

from dataclasses import replace

import numpy as np

from ..arrays import Integers
from ..errors import InputError, listing
from ..models.encoding import Block, Lookup
from ..models.inputs import CATEGORY, HAZARD, Labels
from ..models.model import Fade, Model
from ..models.outcomes import Outcome, Ratio, States
from ..models.prior import WithPrior
from ..models.steps import Chain, Constant, Rescale, Select, Step
from ..names import canonical
from .design import codes_block
from .survey import Survey

# The curves count as this many surveyed buildings of each class.
_PRIOR_ROWS = 30
# The share of the survey, at each end of its hazard, over which the curves take over.
_TAIL = 0.04


def boundaries(prior: Outcome, outcome: Outcome) -> Integers:
    """Which of the prior's columns stands for each of the survey's."""
    if isinstance(prior, Ratio) != isinstance(outcome, Ratio):
        raise InputError("The PRIOR and the survey must both hold states, or both a ratio.")
    if prior.width == outcome.width or not (
        isinstance(prior, States) and isinstance(outcome, States)
    ):
        return np.arange(outcome.width)
    rank = {key: at for at, name in enumerate(prior.names) for key in (canonical(name), str(at))}
    lowest = [min(rank.get(value, -1) for value in members) for members in outcome.members[1:]]
    if (np.diff([0, *lowest]) <= 0).any():
        raise InputError(
            f"The PRIOR has the states {listing(prior.names)}. STATES must group their names or "
            "ranks, as in 0,1+2,3+4."
        )
    return np.array(lowest) - 1


def with_prior(model: Model, prior: Model, survey: Survey) -> Model:
    """The model, handing over to the prior where the survey is thin."""
    if prior.fade or not any(each.kind == HAZARD for each in prior.inputs):
        raise InputError("The PRIOR must be curves from 'importmodel'.")
    blocks: list[Block] = []

    def reading(own: list[Block], *steps: Step) -> Step:
        start = sum(block.width for block in blocks)
        blocks.extend(own)
        return Chain([Select(np.arange(start, sum(block.width for block in blocks))), *steps])

    # A prior's optional inputs are left blank if the survey lacks them.
    inputs = {each.name: each for each in prior.inputs} | {each.name: each for each in model.inputs}
    learned = reading(model.blocks, model.predictor)
    curves = reading(
        prior.blocks, prior.predictor, Select(boundaries(prior.outcome, model.outcome))
    )
    trust: Step = Constant([len(survey) / (len(survey) + _PRIOR_ROWS)])
    for each in prior.inputs:
        column = survey.columns.get(each.name)
        if each.kind == CATEGORY and isinstance(column, Labels):
            block = codes_block(each.name, column)
            codes = np.nan_to_num(block.reader(column)(slice(None))[:, 0], nan=len(block.keys) + 1)
            rows = np.bincount(codes.astype(int), minlength=len(block.table))[:, None]
            trust = reading([Lookup(each.name, block.keys, rows / (rows + _PRIOR_ROWS))])

    names = [name for name in survey.hazards if name in inputs]
    scales = Fade.fit({name: np.asarray(survey.columns[name]) for name in names})
    typical = np.array(list(scales.typical.values()))
    hazards = reading([Block(name) for name in names], Rescale.of(len(names), scale=typical))
    tail = min(max(_TAIL, _PRIOR_ROWS / len(survey)), 0.25)
    # Ties at the ends, as of dry buildings, must not leave the hand-over without any width.
    weak, strong = np.quantile(
        scales.strength(survey.columns), [[0, tail], [1 - tail, 1]]
    ) + np.array([0, 1e-6])
    predictor = WithPrior(learned, curves, trust, hazards, weak, strong)
    card = model.card | {"prior": prior.card.get("name", "curves")}
    return replace(
        model,
        inputs=list(inputs.values()),
        blocks=blocks,
        predictor=predictor,
        fade=None,
        card=card,
    )
