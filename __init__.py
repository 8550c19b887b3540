"""DamageCast: damage to buildings from hurricanes, typhoons, floods and earthquakes."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. QGIS is imported only here, so that tools can import the folder."""
    from .plugin import DamageCastPlugin

    return DamageCastPlugin(iface)
