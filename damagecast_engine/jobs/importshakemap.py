"""Import a ShakeMap."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..geometry import earth
from ..hazard.shakemap import MEASURES, ShakeMap, from_xml, from_zip
from ..io.rasters import SIGMA_BAND, RasterOutput
from ..io.tables import read_bytes
from ..io.xml_files import parse_xml


def _read(path: Path, measure: str) -> ShakeMap:
    if path.suffix.lower() == ".zip":
        return from_zip(read_bytes(path), measure, path.name)
    return from_xml(parse_xml(read_bytes(path), path.name), measure, path.name)


def run(
    file: Path, measure: str, uncertainty: Path | None, output: RasterOutput, feedback: Feedback
) -> None:
    """Write the median in band 1, and any uncertainty in band 2."""
    found = _read(file, measure)
    if found.median is None:
        raise InputError(
            f"'{file.name}' holds only uncertainty. Give grid.xml as FILE, and this as UNCERTAINTY."
        )
    sigma = found.sigma
    if uncertainty:
        other = _read(uncertainty, measure)
        sigma = other.sigma
        if (
            sigma is None
            or sigma.shape != found.median.shape
            or not np.allclose(other.affine, found.affine, atol=1e-3)
        ):
            raise InputError(
                f"'{uncertainty.name}' has no uncertainty of {measure} on the grid of '{file.name}'."
            )
    bands = {measure: found.median}
    if sigma is None:
        feedback.info(f"The file has no uncertainty of {measure}.")
    else:
        bands[SIGMA_BAND] = sigma / found.median if measure == "MMI" else sigma
    output.write(bands, found.affine, earth.WGS84, [MEASURES[measure][2]])
