"""The main job on a synthetic town, through qgis_process: demo.py FOLDER."""

import shutil
import sys
from pathlib import Path

from damagecast.bridge.maps import draw_map
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtGui import QColor

from . import session


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    town = folder / "town"
    print("Making a synthetic town")
    session.qgis_process("sampledata", OUTPUT=town)
    print("Training on its survey, and predicting every building")
    session.qgis_process(
        "hurricane_from_survey",
        BUILDINGS=town / "buildings.gpkg",
        GUST=town / "gust.tif",
        SURGE=town / "surge.tif",
        COASTLINE=town / "coast.gpkg",
        SURVEY=town / "survey.gpkg",
        TARGET="damage",
        STATES="none,minor,major,destroyed",
        FEATURES="year_built;stories;roof_shape;walls;floor_m",
        model=folder / "hurricane.dcmodel",
        report=folder / "report.html",
        damage=folder / "damage.gpkg",
    )
    session.start()
    damage, coast = (
        QgsVectorLayer(str(path)) for path in (folder / "damage.gpkg", town / "coast.gpkg")
    )
    coast.renderer().symbol().setColor(QColor("#2b7bba"))
    title = "Predicted damage\n(synthetic town)"
    draw_map(damage, title, (1150, 1100), [coast]).save(str(folder / "map.png"))
    for name in ("damage.gpkg", "report.html", "map.png"):
        print(folder / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
