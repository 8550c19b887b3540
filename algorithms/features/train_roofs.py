"""damagecast:trainroofs"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterFile

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm
from .roof_parameters import chip_parameters, imagery


class TrainRoofs(EngineAlgorithm):
    """Learns roof types from buildings that you labelled, or from a folder of chips sorted by class.

    It needs the engine's 'roofs' extra. The usual classes are simple_gable, simple_cross_gable,
    complex_cross_gable, simple_hip, cross_hip and unknown, and any others work. Label hidden and
    missing roofs 'unknown', and leave the buildings that you have not looked at blank. Footprints
    give better results than points or a folder.

    'frozen' puts a linear head on DINOv2, whose 90 MB are downloaded once from huggingface.co. It
    needs some 20 labels a class, and no GPU. 'fine_tune' trains VGG-19, or any timm network: the
    last layer first, then all, keeping the best epoch. It needs thousands of labels.

    Check that the imagery's terms allow this use. Google's do not.
    """

    title = "Train roof classifier"
    keywords = "roof,imagery,dinov2,vgg,cnn,gable,hip"

    def declare(self) -> list[Any]:
        folder = QgsProcessingParameterFile.Behavior.Folder
        return [
            p.layer(label="Labelled buildings", optional=True),
            p.field("FIELD", "Roof type", optional=True),
            imagery(optional=True),
            QgsProcessingParameterFile("FOLDER", tr("Or a folder of chips"), folder, optional=True),
            p.choice("METHOD", "Method", ("frozen", "fine_tune")),
            *p.advanced(
                p.field("GROUP", "Town or image, to hold out whole", optional=True),
                p.text("NETWORK", "Another timm network"),
                p.number("SIZE", "Side of a chip in pixels", least=28, most=518, whole=True),
                *chip_parameters(),
                p.number("HEAD_EPOCHS", "Epochs of the last layer", 40, most=1000, whole=True),
                p.number("EPOCHS", "Epochs of all layers", 16, most=1000, whole=True),
                p.number("LEARNING_RATE", "Learning rate", 1e-5, most=1),
                p.flag("PRETRAINED", "Fine-tune from the published weights", True),
                p.seed(),
            ),
            p.model_output(),
            p.report(),
            p.figure("MACRO_F1", "Held-out macro F1"),
            p.figure("ACCURACY", "Held-out accuracy"),
        ]
