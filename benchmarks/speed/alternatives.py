"""A million footprints, against what users run today. Slow peers get a tenth or less, scaled up."""

from functools import partial
from pathlib import Path

import numpy as np

from ..ledger import ROOT, Ledger, column, peer
from ..stopwatch import SURVEY, Lap, from_shell, surge, timed, town, with_hazards

_MILLION = 1_000_000


def _compare(
    ledger: Ledger, label: str, ours: Lap, seconds: float, least: float, **more: float
) -> None:
    ledger.row(label, ours_s=ours.seconds, ours_mb=ours.megabytes, peer_s=seconds, **more)
    ledger.figure("  times as fast", seconds / ours.seconds, least=least)


def _gap(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.nanmax(np.abs(ours[: len(theirs)] - theirs)))


def _join(ledger: Ledger, large: Path, tenth: Path) -> None:
    run, theirs = partial(timed, ledger.folder), ledger.folder / "extract.gpkg"
    ours = run("joinhazardraster", INPUT=large / "buildings.gpkg", **surge(large))
    zonal = run(
        "native:zonalstatisticsfb",
        INPUT=tenth / "buildings.gpkg",
        INPUT_RASTER=tenth / "surge.tif",
        STATISTICS=[2],
    )
    _compare(ledger, "Join, QGIS's zonal statistics", ours, zonal.seconds * 10, 3)
    exact = peer("extract", large / "buildings.gpkg", large / "surge.tif", theirs, _MILLION // 20)
    gap = _gap(column(ours.output, "depth_m"), column(theirs, "peer"))
    _compare(ledger, "Join, exactextract", ours, exact["seconds"] * 20, 10, gap=gap)


def _density(ledger: Ledger, large: Path) -> None:
    run, theirs = partial(timed, ledger.folder), ledger.folder / "density.gpkg"
    ours = run("buildingdensity", INPUT=large / "buildings.gpkg")
    centres = run("native:centroids", INPUT=town(10_000) / "buildings.gpkg")
    circles = run("native:buffer", INPUT=centres.output, DISTANCE=100)
    counts = run("native:countpointsinpolygon", POLYGONS=circles.output, POINTS=centres.output)
    seconds = (centres.seconds + circles.seconds + counts.seconds) * 100
    _compare(ledger, "Density, QGIS's buffer and count", ours, seconds, 20)
    tree = peer("density", large / "buildings.gpkg", theirs)
    same = np.mean(column(ours.output, "neighbours") == column(theirs, "peer"))
    _compare(
        ledger, "Density, KD-tree", ours, tree["seconds"], 2.5, peer_mb=tree["megabytes"], same=same
    )


def _coast(ledger: Ledger, large: Path) -> None:
    files = large / "buildings.gpkg", large / "coast.gpkg"
    ours = timed(ledger.folder, "coastalexposure", INPUT=files[0], COASTLINE=files[1])
    tree = peer("shielding", *files, 250)
    # A straight line in UTM is not the shortest over the ground, so long rays graze other corners.
    gap = np.mean(np.abs(column(ours.output, "shielding")[tree["rows"]] - tree["counts"]))
    _compare(
        ledger,
        "Coast, STRtree",
        ours,
        tree["seconds"],
        300,
        mean_gap=gap,
        mean_count=np.mean(tree["counts"]),
    )


def _predict(ledger: Ledger, large: Path) -> None:
    run = partial(timed, ledger.folder)
    survey, buildings = (
        with_hazards(ledger.folder, large, name) for name in ("survey", "buildings")
    )
    features = f"{SURVEY['HAZARD_FIELDS']};{SURVEY['FEATURES']}"
    for name, settings, least in (
        ("forest", {"PRESET": "hurricane", "LEARNER": "random_forest"}, 3),
        ("boosters", {}, 2),
    ):
        model = run("trainmodel", INPUT=survey, **SURVEY, **settings).results["MODEL"]
        ours, output = (
            run("predictdamage", INPUT=buildings, MODEL=model),
            ledger.folder / f"{name}.gpkg",
        )
        theirs = peer(name, survey, buildings, features, output)
        gap = np.nanmean(np.abs(column(ours.output, "pred_p0") - column(output, "peer")))
        _compare(
            ledger,
            f"Predict, {name}",
            ours,
            theirs["seconds"],
            least,
            peer_mb=theirs["megabytes"],
            mean_gap=gap,
        )
    inputs = {
        "GUST": large / "gust.tif",
        "SURGE": large / "surge.tif",
        "COASTLINE": large / "coast.gpkg",
    }
    whole = run("hurricane_from_model", BUILDINGS=large / "buildings.gpkg", MODEL=model, **inputs)
    ledger.figure("The hurricane workflow, seconds", whole.seconds, most=30)


def _losses(ledger: Ledger, large: Path, tenth: Path) -> None:
    run = partial(timed, ledger.folder)
    given = {"MODEL": run("importmodel", BUILT_IN="jrc_europe").results["MODEL"], "PRICE": 1000}
    ours, part = (
        run("flood_loss", BUILDINGS=each / "buildings.gpkg", DEPTH=each / "surge.tif", **given)
        for each in (large, tenth)
    )
    files = tenth / "buildings.gpkg", tenth / "surge.tif", ROOT / "resources/curves/jrc.csv"
    theirs = peer("scanner", *files, 1000, ledger.folder / "scanner.gpkg", environment="scanner")
    ratio = np.nansum(column(part.results["summary"], "loss")) / theirs["total"]
    _compare(
        ledger, "Flood losses, DamageScanner", ours, theirs["seconds"] * 10, 10, total_ratio=ratio
    )


def _light(ledger: Ledger) -> None:
    layer, names = town(1000) / "buildings.gpkg", ("buildingdensity", "native:savefeatures")
    ours, copy = (
        np.median([timed(ledger.folder, name, INPUT=layer).seconds for _ in range(5)])
        for name in names
    )
    ledger.figure("Density on 1,000, seconds more than a copy", ours - copy, most=0.2)
    ours, copy = (
        np.median([from_shell(ledger.folder, name, INPUT=layer) for _ in range(3)])
        for name in names
    )
    ledger.figure(f"  times a copy's {copy:.2f} s through qgis_process", ours / copy, most=3)


def run(ledger: Ledger) -> None:
    large, tenth = town(_MILLION), town(_MILLION // 10)
    # This also starts the engine.
    _light(ledger)
    _join(ledger, large, tenth)
    _density(ledger, large)
    _coast(ledger, large)
    _predict(ledger, large)
    _losses(ledger, large, tenth)
