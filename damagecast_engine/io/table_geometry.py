"""The geometry that a plain table holds in its columns."""

import numpy as np
import pyarrow as pa
import shapely

from ..columns import numbers
from ..errors import InputError

_WKT = ("wkt", "geometry", "geom", "the_geom", "wkt_geom")
_PAIRS = (
    (("lon", "longitude", "long", "lng"), ("lat", "latitude")),
    (("x", "easting"), ("y", "northing")),
)


def geometry_of(table: pa.Table, name: str) -> tuple[pa.Array, str, str | None] | None:
    """WKB, its type, and the CRS if it is plainly degrees; None if no column holds geometry."""
    by_name = {column.casefold(): column for column in table.column_names}

    def column(candidates: tuple[str, ...]) -> str | None:
        return next((by_name[each] for each in candidates if each in by_name), None)

    wkt = column(_WKT)
    if wkt and table[wkt].type == pa.string():
        texts = table[wkt].to_numpy()
        geometries = shapely.from_wkt(texts, on_invalid="fix")
        unread = np.flatnonzero(shapely.is_missing(geometries) & table[wkt].is_valid().to_numpy())
        if not len(unread):
            return _encoded(geometries, may_be_degrees=True)
        if len(unread) < len(texts) - table[wkt].null_count:
            raise InputError(f"Row {unread[0] + 1} of '{name}' has no valid WKT in '{wkt}'.")
    for named_degrees, (xs, ys) in zip((True, False), _PAIRS, strict=True):
        x, y = column(xs), column(ys)
        if x and y:
            xy = np.column_stack([numbers(table[c].to_pandas().rename(c)) for c in (x, y)])
            points = shapely.points(xy)
            points[np.isnan(xy).any(axis=1)] = None
            wkb, _, crs = _encoded(points, named_degrees)
            return wkb, "Point", "EPSG:4326" if named_degrees else crs
    return None


def _encoded(geometries: np.ndarray, may_be_degrees: bool) -> tuple[pa.Array, str, str | None]:
    kinds = set(shapely.get_type_id(geometries).tolist()) - {-1}
    names = ("Point", "LineString", "", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")
    kind = "Unknown"
    for single, multiple in ((0, 4), (1, 5), (3, 6)):
        if kinds <= {single, multiple} and kinds:
            kind = names[max(kinds)]
    bounds = np.abs(np.nan_to_num(shapely.bounds(geometries)))
    degrees = may_be_degrees and (bounds <= [360, 90, 360, 90]).all()
    wkb = shapely.to_wkb(geometries, byte_order=1, flavor="iso")
    return pa.array(wkb, pa.binary()), kind, "EPSG:4326" if degrees else None
