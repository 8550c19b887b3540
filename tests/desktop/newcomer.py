"""Run inside QGIS's own window: from an empty profile to a styled map, as a new user would go.

It writes what it saw to seen.json, and screenshots, in the folder NEWCOMER_FOLDER.
"""

import json
import os
import time
import traceback
from pathlib import Path

import processing
from qgis import utils
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProject
from qgis.PyQt.QtCore import QEventLoop, QTimer
from qgis.PyQt.QtWidgets import QApplication

FOLDER = Path(os.environ["NEWCOMER_FOLDER"])
seen = {}


def wait(condition=None, seconds=300):
    """Let QGIS work, and record the longest time that it did not respond."""
    deadline, last = time.monotonic() + seconds, time.monotonic()
    while not (condition and condition()) and time.monotonic() < deadline:
        loop = QEventLoop()
        QTimer.singleShot(10, loop.quit)
        loop.exec()
        seen["longest_pause"], last = (
            max(seen.get("longest_pause", 0), time.monotonic() - last),
            time.monotonic(),
        )


def look(name, widget=None):
    wait(seconds=0.7)
    (widget or utils.iface.mainWindow()).grab().save(str(FOLDER / f"{name}.png"))


def algorithms():
    return [
        each
        for each in QgsApplication.processingRegistry().algorithms()
        if each.id().startswith("damagecast:")
    ]


def set_up(plugin):
    look("first_run")
    os.environ["DAMAGECAST_WHEELS"] = str(FOLDER)
    for attempt in ("failed", "second"):
        plugin.offer.button.click()
        look(f"{attempt}_set_up")
        wait(lambda: not plugin.offer.runner.is_busy)
        seen.setdefault("button_after_failure", attempt == "failed" and plugin.offer.button.text())
        os.environ.pop("DAMAGECAST_WHEELS", None)


def assess(plugin):
    plugin.action.trigger()
    panel = plugin.panel
    for button in (panel.sample_button, panel.run_button):
        wait(lambda: not panel.runner.is_busy)
        button.click()
    wait(lambda: not panel.runner.is_busy)
    seen["message"], layer = (
        panel.message.text(),
        QgsProject.instance().mapLayer(panel.results.layer_id),
    )
    seen["legend"] = [each.label() for each in layer.renderer().categories()]
    seen["expected"] = {bar[0]: bar[1] for bar in panel.results.counts.bars}
    layer.selectByIds([58])
    seen["chances"], seen["reasons"] = (
        [bar[1] for bar in panel.results.chances.bars],
        panel.results.reasons.text(),
    )
    utils.iface.messageBar().clearWidgets()
    look("panel")

    panel.models.setCurrentIndex(panel.models.findData("hazus_flood"))
    wait(lambda: not panel.runner.is_busy)
    panel.run_button.click()
    seen["unmatched"] = panel.message.text()
    panel.inputs.sources["class"].setCurrentText("All are one_story")
    panel.run_button.click()
    wait(lambda: not panel.runner.is_busy)
    seen["flooded"] = [bar[1] for bar in panel.results.counts.bars]
    look("flood")
    assess_with_own_model(panel)
    return panel.buildings.currentLayer()


def assess_with_own_model(panel):
    def run(name, **parameters):
        return processing.run(f"damagecast:{name}", parameters)

    def in_mph(name):
        join = {"HAZARD": str(town / "gust.tif"), "QUANTITY": "gust", "OUTPUT_FIELD": "gust_mph"}
        return run("joinhazardraster", INPUT=str(town / name), **join, **temporary)["OUTPUT"]

    town, model = Path(panel.buildings.currentLayer().source()).parent, str(FOLDER / "own.dcmodel")
    temporary = {"OUTPUT": "TEMPORARY_OUTPUT"}
    run(
        "trainmodel",
        INPUT=in_mph("survey.gpkg"),
        TARGET="damage",
        STATES="none,minor,major,destroyed",
        HAZARD_FIELDS=["gust_mph"],
        LEARNER="fragility",
        MODEL=model,
    )
    predicted = run("predictdamage", INPUT=in_mph("buildings.gpkg"), MODEL=model, **temporary)
    panel.add_model(model)
    wait(lambda: not panel.runner.is_busy)
    panel.run_button.click()
    wait(lambda: not panel.runner.is_busy)
    seen["own_model"] = {bar[0]: bar[1] for bar in panel.results.counts.bars}
    seen["own_model_in_toolbox"] = predicted["EXPECTED"]


def use_dialogs(buildings):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
    from processing.modeler.ModelerDialog import ModelerDialog
    from processing.modeler.ModelerParametersDialog import ModelerParametersDialog

    for _ in range(10):
        dialog = processing.createAlgorithmDialog(
            "damagecast:buildingdensity", {"INPUT": buildings}
        )
        count = QgsProject.instance().count()
        dialog.runAlgorithm()
        wait(lambda count=count: QgsProject.instance().count() > count, 30)
    layers = QgsProject.instance().mapLayersByName("Buildings with density")
    seen["dialog_runs"] = [layer.renderer().classAttribute() for layer in layers]
    designer = ModelerDialog.create()
    for algorithm in algorithms():
        windows = {"dialog": processing.createAlgorithmDialog(algorithm.id())}
        windows["batch"] = BatchAlgorithmDialog(algorithm.create(), parent=utils.iface.mainWindow())
        windows["step"] = ModelerParametersDialog(algorithm, designer.model())
        if isinstance(algorithm, QgsProcessingModelAlgorithm):
            windows["designer"] = ModelerDialog.create(algorithm.create())
        for kind, window in windows.items():
            if kind in ("dialog", "designer"):
                window.resize(*((1400, 1100) if kind == "designer" else (900, 760)))
                window.show()
                wait(seconds=0.05)
                window.grab().save(str(FOLDER / f"{kind}_{algorithm.name()}.png"))
            window.hide()
            seen[kind] = seen.get(kind, 0) + 1


def main():
    try:
        utils.iface.mainWindow().setGeometry(0, 0, 1500, 1130)
        utils.loadPlugin("damagecast")
        utils.startPlugin("damagecast")
        set_up(utils.plugins["damagecast"])
        use_dialogs(assess(utils.plugins["damagecast"]))
        seen["algorithms"] = len(algorithms())
        utils.unloadPlugin("damagecast")
        wait(seconds=0.3)
        panels = [
            each for each in QApplication.allWidgets() if each.objectName() == "DamageCastPanel"
        ]
        seen["after_unload"] = len(algorithms()) + sum(panel.isVisible() for panel in panels)
        utils.loadPlugin("damagecast")
        utils.startPlugin("damagecast")
        seen["after_reload"] = len(algorithms())
    except Exception:
        errors.append(traceback.format_exc())
    (FOLDER / "seen.json").write_text(json.dumps({**seen, "errors": errors}))
    os._exit(0)


errors = []
utils.showException = lambda *error, **_: errors.append(
    "".join(traceback.format_exception(*error[:3]))
)
QTimer.singleShot(500, main)
