"""damagecast:importshakemap"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class ImportShakeMap(EngineAlgorithm):
    """Turns a USGS ShakeMap into a raster of one measure.

    It reads grid.xml of ShakeMap 3.5 and 4, and ShakeMap 4's zip of rasters. Band 1 holds the
    median: accelerations in g, PGV and Vs30 in m/s, and MMI as it is.

    Band 2 holds the standard deviation of the log, if the file has it or you give uncertainty.xml.
    'Join hazard raster' adds it as a field, and published curves then allow for it.
    """

    title = "Import ShakeMap"
    keywords = "earthquake,usgs,pga,pgv,spectral,intensity,vs30"

    def declare(self) -> list[Any]:
        measures = ("PGA", "PGV", "SA0.3", "SA0.6", "SA1.0", "SA3.0", "MMI", "VS30")
        return [
            p.file("FILE", "ShakeMap", "ShakeMaps (*.xml *.zip *.gz)"),
            p.choice("MEASURE", "Measure", measures),
            *p.advanced(p.file("UNCERTAINTY", "Its uncertainty.xml", optional=True)),
            p.raster_output("Shaking"),
        ]
