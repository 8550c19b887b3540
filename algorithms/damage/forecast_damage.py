"""damagecast:forecastdamage"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from ..hazard.wind_parameters import track, wind_parameters


class ForecastDamage(EngineAlgorithm):
    """Forecasts each area's damage from an ensemble of tracks, and the chance that a trigger is met.

    Each member's wind goes through the model, whose own error is added for each area and for the
    event as a whole. Members that miss count as no damage. The model's wind_ms, gust_ms, track_m
    and hours come from the track, and its other inputs from the layer.

    fc_value is the expected damage, fc_low and fc_high its range, and fc_pass the chance of
    reaching the threshold. With a model of states, damage is the share of buildings in the chosen
    state or worse.

    The trigger is met if at least the given number of areas reach the threshold. The total is
    taken scenario by scenario. The lead time runs from the forecast's issue until the wind peaks
    in the worst-hit areas, as the median over the members that bring gales.
    """

    title = "Forecast damage"
    keywords = "ensemble,trigger,anticipatory,typhoon,hurricane,lead time"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Areas"),
            track(),
            p.model(),
            p.count(),
            p.threshold(),
            p.number(
                "TRIGGER_COUNT", "Areas that must reach the threshold", 3, least=1, whole=True
            ),
            *p.advanced(
                p.mapping(),
                p.field("LABEL", "Name of each area", optional=True),
                p.state(),
                p.level(),
                *wind_parameters(),
                p.seed(),
                p.prefix("fc"),
            ),
            p.output("Forecast damage"),
            p.report(),
            p.figure("TRIGGER_CHANCE", "Chance that the trigger is met"),
            p.figure("LEAD_HOURS", "Lead time (hours)"),
            *p.total_figures(),
            p.figure("MEMBERS", "Members"),
        ]
