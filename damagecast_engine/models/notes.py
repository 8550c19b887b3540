"""A short note for each row, built without making a string for each."""

import numpy as np

from ..arrays import Mask

_MOST_IN_A_NOTE = 4


class Notes:
    """`codes` indexes `texts`, whose first entry is no note. `counts` has the rows of each remark."""

    def __init__(self, rows: int) -> None:
        self.codes = np.zeros(rows, np.int32)
        self.counts: dict[str, int] = {}
        self._remarks: list[tuple[str, ...]] = [()]

    def add(self, rows: Mask, remark: str) -> None:
        """Add a remark to some rows' notes."""
        if not rows.any():
            return
        before = self.codes[rows]
        self.counts[remark] = len(before)
        after = np.arange(len(self._remarks), dtype=np.int32)
        for code in np.flatnonzero(np.bincount(before)):
            remarks = self._remarks[code]
            if len(remarks) <= _MOST_IN_A_NOTE:
                after[code] = len(self._remarks)
                self._remarks.append(
                    (*remarks, remark if len(remarks) < _MOST_IN_A_NOTE else "more")
                )
        self.codes[rows] = after[before]

    @property
    def texts(self) -> list[str | None]:
        """The distinct notes."""
        return ["; ".join(remarks) or None for remarks in self._remarks]
