"""Writing a new GeoPackage. The engine never opens a user's file for writing."""

import sqlite3
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import InputError
from ..names import unused_name

METADATA_KEY = "DAMAGECAST"
_SINGLE_TYPES = {"MultiPoint": 1, "MultiLineString": 2, "MultiPolygon": 3}


@contextmanager
def _writing() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        # The file is new and temporary, so it needs no journal.
        pyogrio.set_gdal_config_options(
            {"OGR_SQLITE_PRAGMA": "page_size=16384,journal_mode=OFF,synchronous=OFF"}
        )
        try:
            yield
        except (DataLayerError, DataSourceError) as error:
            raise InputError(
                f"The result could not be written; is the temporary disk full? {error}"
            ) from None
        finally:
            pyogrio.set_gdal_config_options({"OGR_SQLITE_PRAGMA": None})


def write_geopackage(
    path: Path,
    table: str,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    geometry_type: str | None,
    crs: str | None,
    key: str | None = None,
    indexed: bool = True,
    metadata: str = "",
) -> str:
    """Write batches whose last column, if there is a `geometry_type`, is WKB.

    `key` names a field of rising ids. Returns the name of the id column.
    """
    fields = list(schema)[:-1] if geometry_type else list(schema)
    names = [field.name for field in fields]
    id_column, geometry_name = key or unused_name("fid", names), unused_name("geom", names)
    if geometry_type:
        fields.append(pa.field(geometry_name, schema[-1].type))
    schema = pa.schema(fields)

    def conforming() -> Iterator[pa.RecordBatch]:
        for batch in batches:
            columns = batch.columns
            if geometry_type:
                columns[-1] = _as_multiple(columns[-1], geometry_type)
            yield pa.record_batch(columns, schema)

    with _writing():
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(schema, conforming()),
            path,
            layer=table,
            driver="GPKG",
            geometry_name=geometry_name if geometry_type else None,
            geometry_type=geometry_type,
            crs=crs if geometry_type else None,
            layer_metadata={METADATA_KEY: metadata} if metadata else None,
            # Older GDAL releases warn about version 1.4.
            dataset_options={"VERSION": "1.3"},
            layer_options={
                "FID": id_column,
                "GEOMETRY_NAME": geometry_name,
                "SPATIAL_INDEX": "YES" if indexed else "NO",
            },
        )
    return id_column


def copy_geometry_type(source: str, source_table: str, path: Path) -> None:
    """Declare a new file's geometry as its source does. pyogrio has no names for curves or M."""
    query = "SELECT table_name, geometry_type_name, z, m FROM gpkg_geometry_columns"
    rows = pyogrio.read_arrow(source, sql=query)[1].to_pylist()
    declared = next(row for row in rows if row["table_name"].lower() == source_table.lower())
    with closing(sqlite3.connect(path)) as database, database:
        change = (
            "UPDATE gpkg_geometry_columns SET geometry_type_name=:geometry_type_name, z=:z, m=:m"
        )
        database.execute(change, declared)


def _as_multiple(wkb: pa.Array, geometry_type: str) -> pa.Array:
    """Wrap single geometries in a layer of multiple ones, as a shapefile mixes them."""
    single = _SINGLE_TYPES.get(geometry_type.split()[0])
    if single is None:
        return wkb
    for dimensions in (0, 1000, 2000, 3000):
        is_single = pc.starts_with(wkb, struct.pack("<BI", 1, single + dimensions))
        if pc.any(is_single).as_py():
            header = pa.scalar(struct.pack("<BII", 1, single + dimensions + 3, 1), wkb.type)
            wrapped = pc.binary_join_element_wise(header, wkb, pa.scalar(b"", wkb.type))
            wkb = pc.if_else(is_single, wrapped, wkb)
    return wkb


def batches_of(
    table: pa.Table, geometry: pa.Array | None
) -> tuple[pa.Schema, list[pa.RecordBatch]]:
    """A table in memory, in the form that `write_geopackage` takes."""
    if geometry is not None:
        table = table.append_column(unused_name("geom", table.column_names), geometry)
    return table.schema, table.to_batches(65_536)
