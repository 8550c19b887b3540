"""Putting finished files in place, so that a failure leaves the old ones as they were."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qgis.core import QgsProcessingException

from .text import tr


def cannot_write(destination: object, reason: object) -> QgsProcessingException:
    """The error for a destination that refuses a result."""
    message = tr("'{}' could not be written, and is unchanged: {}")
    return QgsProcessingException(message.format(destination, reason))


def require_writable(destination: Path) -> None:
    """Refuse a destination before the work is done, not after."""
    if destination.is_dir():
        raise cannot_write(destination, tr("it is a folder."))
    if destination.exists() and not os.access(destination, os.W_OK):
        raise cannot_write(destination, tr("it is read-only."))
    with staging(destination):
        pass


@contextmanager
def staging(destination: Path) -> Iterator[Path]:
    """A path beside the destination. On success, what was written there replaces it."""
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".damagecast-", dir=destination.parent) as folder:
            yield Path(folder, destination.name)
            for written in Path(folder).iterdir():
                written.replace(destination.with_name(written.name))
    except OSError as error:
        raise cannot_write(destination, f"{error.strerror or error}.") from None


def move(source: Path, destination: Path) -> None:
    """Move a file, perhaps between disks, without ever showing half of it."""
    with staging(destination) as staged:
        shutil.move(source, staged)


def move_all(source: Path, folder: Path) -> None:
    """Move files into a folder, unless that would replace any."""
    made = sorted(source.iterdir())
    for file in made:
        if (folder / file.name).exists():
            reason = tr("it already holds '{}'. Choose an empty folder.").format(file.name)
            raise cannot_write(folder, reason)
    for file in made:
        move(file, folder / file.name)
