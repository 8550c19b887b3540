"""Memory on ten million footprints, and on a raster larger than memory."""

from functools import partial

from osgeo import gdal

from ..ledger import Ledger
from ..stopwatch import surge, timed, town


def run(ledger: Ledger) -> None:
    run, source = partial(timed, ledger.folder), town(10_000_000)
    model, layer = (
        run("importmodel", BUILT_IN="jrc_europe").results["MODEL"],
        source / "buildings.gpkg",
    )
    for name, parameters in {
        "joinhazardraster": surge(source),
        "buildingdensity": {},
        "predictdamage": {"MODEL": model},
        "summarise": {"AREAS": source / "districts.gpkg"},
    }.items():
        lap = run(name, INPUT=layer, **parameters)
        ledger.figure(f"{name}, {lap.seconds:.0f} s; engine's peak in MB", lap.megabytes, most=4096)
        if layer.parent == ledger.folder:
            layer.unlink()
        layer = lap.output
    # 90,000 cells square, which is 32 GB, under 1,000 buildings.
    small, huge = town(1000), ledger.folder / "huge.vrt"
    gdal.Translate(str(huge), str(town(100_000) / "surge.tif"), width=90_000, height=90_000)
    lap = run("joinhazardraster", INPUT=small / "buildings.gpkg", **surge(small) | {"HAZARD": huge})
    ledger.figure(
        f"A 32 GB raster, {lap.seconds:.0f} s; engine's peak in MB", lap.megabytes, most=4096
    )
