"""Features that give the answer away, and so will not exist, or not work, before an event."""

import re

import numpy as np

from ..feedback import SILENT, Feedback
from ..learners.codes import binned, explained_by
from ..learners.survey import Survey
from ..models.encoding import as_labels
from ..models.inputs import HAZARD, Column, Labels, is_blank

_DAMAGE_WORDS = re.compile(r"dmg|damag", re.I)
_AFTERMATH_WORDS = re.compile(r"loss|claim|payment|paid|destroy|collaps|rating|failure", re.I)
_RECORDED_LATER = "suggests that it was recorded after the event"
_ID_WORDS = re.compile(r"(^|[\W_])(f|uu|gu|object)?id$|(?-i:[a-z](Id|ID))$", re.I)
# The share of the damage's variance that one feature alone may explain before it is suspect.
_SUSPECT = {"named": 0.02, "other": 0.6, "hazard": 0.97}


def find_leaks(survey: Survey, feedback: Feedback = SILENT) -> dict[str, str]:
    """Each suspect feature, with the reason."""
    found = {}
    for name, column in survey.columns.items():
        known = column[np.flatnonzero(~is_blank(column))]
        distinct = np.count_nonzero(as_labels(known).counts())
        whole = isinstance(known, Labels) or bool((known == np.round(known)).all())
        is_unique = len(known) >= 30 and distinct > 0.9 * len(known) and whole
        counts_rows = not isinstance(known, Labels) and np.ptp(known) < 2 * len(known)
        named = bool(_DAMAGE_WORDS.search(name) or _AFTERMATH_WORDS.search(name))
        limit = _SUSPECT[
            "hazard" if survey.kinds[name] == HAZARD else "named" if named else "other"
        ]
        if is_unique and (isinstance(known, Labels) or counts_rows or _ID_WORDS.search(name)):
            found[name] = "is an id, which says nothing about a new building"
        elif (share := _explained_alone(column, survey)) >= limit:
            found[name] = f"explains {share:.0%} of the damage by itself" + (
                f", and its name {_RECORDED_LATER}" * named
            )
        elif _DAMAGE_WORDS.search(name) and survey.kinds[name] != HAZARD:
            # Damage to a part that seldom fails explains little, yet gives those rows away.
            found[name] = f"has a name that {_RECORDED_LATER}"
    for name, reason in found.items():
        feedback.warn(f"Possible leak: '{name}' {reason}.")
    return found


def _explained_alone(column: Column, survey: Survey) -> float:
    like = column if isinstance(column, Labels) else as_labels(binned(column))
    return explained_by(like.codes, survey.y)
