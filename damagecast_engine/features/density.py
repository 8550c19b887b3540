"""Building density (Klepac et al. 2022, section 4.2)."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats
from ..geometry import earth
from ..geometry.locate import own_footprints
from ..geometry.nearest import spatial_order
from ..geometry.shapes import Shapes
from ..threads import thread_count


def count_neighbours(buildings: Shapes, footprints: Shapes, radius: float) -> Floats:
    """The other footprints whose centroid is within `radius` metres of each building's."""
    counts = np.full(len(buildings), np.nan)
    reach = earth.chord(radius)
    others = np.flatnonzero(footprints.present)
    tree = KDTree(footprints.places[others], 32, compact_nodes=False, balanced_tree=False)
    rows = others[tree.indices] if footprints is buildings else spatial_order(buildings.places)
    places = buildings.places[rows]
    counts[rows] = tree.query_ball_point(places, reach, return_length=True, workers=thread_count())
    if footprints is buildings:
        return counts - 1
    own = own_footprints(buildings, footprints)[rows]
    known = own >= 0
    counts[rows[known]] -= (
        np.linalg.norm(footprints.places[own[known]] - places[known], axis=1) <= reach
    )
    return counts
