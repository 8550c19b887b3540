"""The same 100,000 footprints in less convenient forms, and real ones."""

from functools import partial

from osgeo import gdal

from ..ledger import DATA, Ledger
from ..stopwatch import surge, timed, town


def run(ledger: Ledger) -> None:
    run, source = partial(timed, ledger.folder), town(100_000)
    plain = {
        "INPUT": source / "buildings.gpkg",
        "COASTLINE": source / "coast.gpkg",
        **surge(source),
    }
    buildings, striped = {"INPUT": plain["INPUT"]}, ledger.folder / "striped.tif"
    gdal.Translate(str(striped), str(plain["HAZARD"]), creationOptions=["COMPRESS=LZW"])
    jagged = "wave_randomized(densify_by_distance($geometry, 50), 1, 4, 5, 40, 1)"
    forms = {
        "plain": {},
        "geographic CRS": {
            "INPUT": run("native:reprojectlayer", TARGET_CRS="EPSG:4326", **buildings).output
        },
        "shapefile": {
            "INPUT": run("native:savefeatures", OUTPUT=ledger.folder / "b.shp", **buildings).output
        },
        "shuffled": {
            "INPUT": run("native:orderbyexpression", EXPRESSION="randf()", **buildings).output
        },
        "striped raster": {"HAZARD": striped},
        "jagged coast": {
            "COASTLINE": run(
                "native:geometrybyexpression",
                INPUT=plain["COASTLINE"],
                OUTPUT_GEOMETRY=1,
                EXPRESSION=jagged,
            ).output
        },
        "Fort Myers Beach": {
            "INPUT": DATA / "hurricane/fort_myers_beach.geojson",
            "COASTLINE": DATA / "hurricane/coastline_gulf.gpkg",
            "HAZARD": None,
        },
        "Kampen": {
            "INPUT": DATA / "flood/kampen_buildings.shp.zip",
            "HAZARD": DATA / "flood/kampen_depth.tif",
            "UNIT": "dm",
            "COASTLINE": None,
        },
    }
    for label, changes in {"first run": {}, **forms}.items():
        given = plain | changes
        coast, seconds = given.pop("COASTLINE"), {}
        if given["HAZARD"]:
            seconds["join_s"] = run("joinhazardraster", **given).seconds
        seconds["density_s"] = run("buildingdensity", INPUT=given["INPUT"]).seconds
        if coast:
            seconds["coast_s"] = run(
                "coastalexposure", INPUT=given["INPUT"], COASTLINE=coast
            ).seconds
        ledger.row(label, **seconds)
