"""Choosing how a survey's features become the columns of a matrix."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..models.encoding import Block, Lookup, Terms, cell_key, matrix_reader, terms_in
from ..models.inputs import Labels
from ..models.steps import Rescale
from .survey import Survey

MOST_TERMS = 100
_FEWEST_ROWS_A_TERM = 3


@dataclass(frozen=True)
class Design:
    """A survey as a matrix."""

    survey: Survey
    blocks: list[Block]
    x: Floats

    @classmethod
    def of(cls, survey: Survey, as_codes: bool = False) -> "Design":
        """Categories become a column for each term, or with `as_codes` one of whole numbers."""
        encode = codes_block if as_codes else _terms_block
        blocks = [
            encode(name, column) if isinstance(column, Labels) else Block(name)
            for name, column in survey.columns.items()
        ]
        return cls(survey, blocks, matrix_reader(blocks, survey.columns)(slice(None)))

    @property
    def owners(self) -> list[str]:
        """The feature behind each column."""
        return [block.input for block in self.blocks for _ in range(block.width)]

    @property
    def is_hazard(self) -> Mask:
        """The columns that are hazards."""
        return np.isin(self.owners, self.survey.hazards)

    @property
    def is_term(self) -> Mask:
        """The columns that mark a term."""
        widths = [block.width for block in self.blocks]
        return np.repeat([isinstance(block, Terms) for block in self.blocks], widths)

    def take(self, rows: Integers) -> "Design":
        """Some rows."""
        return replace(self, survey=self.survey.take(rows), x=self.x[rows])

    def filler(self) -> Rescale:
        """Fills blanks with the median, and a blank category with its terms' shares."""
        known = self._known()
        fill = np.where(self.is_term, np.nanmean(known, axis=0), np.nanmedian(known, axis=0))
        return Rescale.of(len(fill), fill=fill)

    def standardiser(self, to_range: bool = False) -> Rescale:
        """Fills blanks, and scales numbers to a standard deviation of 1 or to the range 0 to 1."""
        known = self._known()
        low, high = np.nanmin(known, axis=0), np.nanmax(known, axis=0)
        centre = low if to_range else np.nanmean(known, axis=0)
        scale = high - low if to_range else np.nanstd(known, axis=0)
        scale = np.where(self.is_term | (high == low), 1, scale)
        return replace(self.filler(), centre=centre, scale=scale)

    def _known(self) -> Floats:
        return np.where(np.isnan(self.x).all(axis=0), 0, self.x)

    def by_feature(self, per_column: Floats) -> dict[str, float]:
        """Shares of a total over columns, gathered by feature."""
        totals = dict.fromkeys(self.survey.kinds, 0.0)
        for owner, value in zip(
            self.owners, per_column / max(per_column.sum(), 1e-300), strict=True
        ):
            totals[owner] += float(value)
        return totals


def codes_block(name: str, column: Labels) -> Lookup:
    """The papers' encoding: a whole number for each category, and blank for any other."""
    keys = sorted({cell_key(column.names[code]) for code in np.flatnonzero(column.counts())})
    return Lookup(name, keys, np.r_[np.arange(len(keys)), np.nan, np.nan][:, None])


def _terms_block(name: str, column: Labels) -> Terms:
    counts = column.counts()
    cells: dict[str, list[int]] = defaultdict(list)
    for code in np.flatnonzero(counts).tolist():
        for term in terms_in(column.names[code]):
            cells[term].append(code)
    # Of terms that mark the same rows, the shortest matches the most spellings later.
    distinct = {tuple(cells[t]): t for t in sorted(cells, key=lambda t: (len(t), t), reverse=True)}
    rows = {term: counts[list(codes)].sum() for codes, term in distinct.items()}
    common = sorted(rows, key=lambda term: (-rows[term], term))[:MOST_TERMS]
    return Terms(name, [term for term in common if rows[term] >= _FEWEST_ROWS_A_TERM] or [""])
