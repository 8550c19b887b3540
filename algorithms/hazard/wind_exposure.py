"""damagecast:windexposure"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from .wind_parameters import track, wind_parameters


class WindExposure(EngineAlgorithm):
    """Adds a cyclone's wind at the centroid of each building or area, by Holland's 2008 model.

    wind_ms is the peak 1-minute mean at 10 m over open water, and is 0 beyond 300 km from the
    centre. gust_ms is the 3-second gust: the wind times the gust factor. Land does not slow
    either, so they run high inland. track_m is the distance to the track.

    hours_34kt, hours_50kt and hours_64kt are the hours spent inside the track's quadrant radii,
    or where it has none, the hours of modelled wind at or above that speed.

    A missing pressure is estimated from the wind speed, and a missing radius from the pressure.
    For a table of past events, import all their tracks and give the field that names each row's storm.
    """

    title = "Cyclone wind at buildings"
    keywords = "holland,hurricane,typhoon,gust,duration"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Buildings or areas"),
            track(),
            *p.advanced(
                p.text("MEMBER", "Member of an ensemble"),
                p.field("STORM_FIELD", "Field with each row's storm", optional=True),
                *wind_parameters(),
                p.prefix(),
            ),
            p.output("Buildings with wind"),
        ]
