"""The made-up town's other hazards, and the made-up province that a typhoon nears."""

import numpy as np
import pandas as pd
import pyproj
import shapely

from ..arrays import Floats
from ..cyclones.fixes import complete
from ..cyclones.track import Track
from ..cyclones.wind import Sites, exposure
from ..dates import iso
from ..geometry import earth
from .town import CRS, ORIGIN, Town

_MEMBERS = 20
_ISSUED = pd.Timestamp("2030-11-01", tz="UTC").timestamp()
# Open ocean, so that nobody takes it for a real place.
_PROVINCE = np.array([131.0, 13.0])

FRAGILITY = pd.DataFrame(
    [
        (curve, "PGA", "g", state, median * strength, 0.6)
        for curve, strength in (("masonry", 1.0), ("wood", 1.8))
        for state, median in (("slight", 0.15), ("moderate", 0.3), ("heavy", 0.6))
    ],
    columns=["curve", "measure", "unit", "state", "median", "beta"],
)


def districts(town: Town) -> tuple[pd.DataFrame, Floats]:
    """Nine districts that cover the town."""
    low, high = town.centres.min(axis=0) - 30 + ORIGIN, town.centres.max(axis=0) + 30 + ORIGIN
    x, y = np.linspace(low, high, 4).T
    names = [
        f"{part} {side}"
        for part in ("Shore", "Middle", "Hill")
        for side in ("West", "Centre", "East")
    ]
    boxes = [shapely.box(x[i], y[j], x[i + 1], y[j + 1]) for j in range(3) for i in range(3)]
    return pd.DataFrame({"name": names}), np.array(boxes)


def shakemap_xml(town: Town) -> str:
    """A ShakeMap grid, with shaking that fades from the town's north-west corner."""
    degrees = earth.transform(town.centres + ORIGIN, pyproj.CRS(CRS), earth.WGS84)
    (west, south), (east, north) = degrees.min(axis=0) - 0.005, degrees.max(axis=0) + 0.005
    across, down = np.meshgrid(np.linspace(0, 1, 40), np.linspace(0, 1, 40))
    pga = 70 * np.exp(-1.8 * np.hypot(across, down))
    columns = [west + across * (east - west), north - down * (north - south), pga, 0.4 + 0 * pga]
    fields = (("LON", "dd"), ("LAT", "dd"), ("PGA", "%g"), ("STDPGA", "ln(g)"))
    return "\n".join(
        [
            '<shakemap_grid event_id="synthetic">',
            f'<grid_specification lon_min="{west}" lat_min="{south}" lon_max="{east}" '
            f'lat_max="{north}" nlon="40" nlat="40"/>',
            *(
                f'<grid_field index="{i}" name="{n}" units="{u}"/>'
                for i, (n, u) in enumerate(fields, 1)
            ),
            "<grid_data>",
            *(" ".join(f"{value:.5f}" for value in row) for row in np.reshape(columns, (4, -1)).T),
            "</grid_data></shakemap_grid>\n",
        ]
    )


def municipalities(seed: int) -> tuple[pd.DataFrame, Floats]:
    """Eighty municipalities on an island, in degrees."""
    generator = np.random.default_rng([seed, 2])
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    radius = 1 + 0.15 * np.sin(3 * angles) + 0.08 * np.sin(7 * angles + 1)
    island = shapely.polygons(
        _PROVINCE + np.column_stack([np.cos(angles), 1.7 * np.sin(angles)]) * radius[:, None]
    )
    turns = 2.4 * np.arange(80)
    towns = np.sqrt(np.linspace(0.005, 0.62, 80))[:, None] * np.column_stack(
        [np.cos(turns), 1.7 * np.sin(turns)]
    )
    cells = shapely.get_parts(
        shapely.voronoi_polygons(shapely.multipoints(_PROVINCE + towns), extend_to=island)
    )
    table = {
        "name": [f"Municipality {number + 1}" for number in range(80)],
        "houses": generator.integers(2_000, 20_000, 80),
        "light_pct": generator.uniform(10, 70, 80).round(1),
    }
    return pd.DataFrame(table), shapely.intersection(cells, island)


def _storm(start: float, north: float, pressure: float) -> pd.DataFrame:
    """Fixes of a storm that passes this many degrees north of the province's middle at 72 hours."""
    hours = np.arange(0, 97, 6)
    depth = (1005 - pressure) * np.exp(-(((hours - 66) / 45) ** 2))
    lon, lat = _PROVINCE[0] + (72 - hours) / 6, _PROVINCE[1] - 2 + (2 + north) * hours / 72
    return pd.DataFrame(
        {
            "time": start + 3600 * hours,
            "lon": lon,
            "lat": lat,
            "p_hpa": 1005 - depth,
            "vmax_ms": 6.3 * depth**0.5,
        }
    )


def ensemble(seed: int) -> pd.DataFrame:
    """A forecast, three days before landfall, as a table of fixes."""
    generator = np.random.default_rng([seed, 3])
    members = [
        _storm(_ISSUED, generator.normal(0.4, 1), generator.normal(935, 12)).assign(
            member=number + 1
        )
        for number in range(_MEMBERS)
    ]
    fixes = pd.concat(members).round(2)
    return fixes.assign(
        name="Synthetic", time=iso(fixes["time"].to_numpy()), run=iso(np.array([_ISSUED]))[0]
    )


def past_events(table: pd.DataFrame, polygons: Floats, seed: int) -> tuple[pd.DataFrame, Floats]:
    """Each municipality's wind and percent of houses destroyed in twelve earlier typhoons."""
    generator, centres = np.random.default_rng([seed, 4]), shapely.centroid(polygons)
    sites, events = Sites.at(shapely.get_coordinates(centres)), []
    for number in range(12):
        start = _ISSUED - (12 - number) * 300 * 86_400
        fixes = complete(_storm(start, generator.uniform(-2, 2), generator.uniform(905, 975)))
        found = exposure(Track.of(fixes), sites)
        odds = (found["wind_ms"] - 68) / 7 + table["light_pct"] / 50 + generator.normal(0, 0.4)
        damage = 100 / (1 + np.exp(-odds - generator.normal(0, 0.4, len(table))))
        measures = {name: found[name].round(1) for name in ("wind_ms", "track_m")}
        when = iso(np.array([start]))[0][:10]
        events.append(
            table.assign(
                event=f"Typhoon {number + 1}", date=when, **measures, damage=damage.round(1)
            )
        )
    return pd.concat(events), np.tile(centres, len(events))
