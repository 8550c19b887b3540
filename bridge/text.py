"""Translating what users read."""

from qgis.PyQt.QtCore import QCoreApplication


def tr(text: str) -> str:
    """The text in the user's language."""
    return str(QCoreApplication.translate("DamageCast", text))
