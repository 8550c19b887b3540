"""Reading vector layers."""

import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio
import pyogrio.raw
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from ..arrays import Floats
from ..columns import numbers
from ..errors import InputError
from ..geometry import wkb
from ..geometry.shapes import Shapes
from ..names import find_name, match_name
from .geopackage import METADATA_KEY, batches_of, write_geopackage
from .table_geometry import geometry_of
from .tables import read_table

_EMPTY_POINT = struct.pack("<BI2d", 1, 1, np.nan, np.nan)


@dataclass(frozen=True)
class Layer:
    """A GeoPackage table or a shapefile, with the CRS and encoding that the user sees.

    `key` is the field that identifies rows. `hidden_key` says that the file's own ids were made
    up for a temporary copy, and are none of the user's fields. `recorded` is the metadata
    of a layer that is not in its own GeoPackage.
    """

    path: str
    table: str | int = 0
    name: str = "layer"
    crs: str | None = None
    encoding: str | None = None
    key: str = "fid"
    hidden_key: bool = False
    recorded: str = ""

    @classmethod
    def from_table(cls, path: str, sheet: str | None, copy: Path, **details: Any) -> "Layer":
        """A CSV file or spreadsheet, through a temporary GeoPackage at `copy`."""
        table = read_table(path, sheet)
        geometry, kind, crs = geometry_of(table, Path(path).name) or (None, None, None)
        crs = details.pop("crs", None) or crs
        write_geopackage(copy, "table", *batches_of(table, geometry), kind, crs, indexed=False)
        return cls(str(copy), "table", crs=crs, hidden_key=True, **details)

    @cached_property
    def info(self) -> dict[str, Any]:
        """pyogrio's description of the file."""
        try:
            return dict(
                pyogrio.read_info(self.path, self.table, self.encoding, force_feature_count=True)
            )
        except (DataSourceError, DataLayerError) as error:
            raise InputError(f"The layer '{self.name}' cannot be read: {error}") from None

    def __len__(self) -> int:
        return self._row_count

    @cached_property
    def _row_count(self) -> int:
        if self.info["driver"] != "ESRI Shapefile":
            return int(self.info["features"])
        # A shapefile's own count includes its deleted rows.
        ids = pyogrio.read_arrow(self.path, columns=[], read_geometry=False, return_fids=True)
        return len(ids[1])

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """What an earlier algorithm recorded in the file, such as a prediction's states."""
        text = (self.info["layer_metadata"] or {}).get(METADATA_KEY) or self.recorded
        return dict(json.loads(text)) if text else {}

    @property
    def own_key(self) -> str | None:
        """The name of the file's id column, if the user sees it as a field."""
        return None if self.hidden_key else self.info["fid_column"] or None

    @property
    def fields(self) -> list[str]:
        """The names of the fields."""
        return ([self.own_key] if self.own_key else []) + list(self.info["fields"])

    @property
    def has_geometry(self) -> bool:
        """Whether the layer is more than a table."""
        return self.info["geometry_type"] is not None

    @property
    def is_located(self) -> bool:
        """Whether any row has a place on the Earth."""
        return bool(self.has_geometry and self.crs and self.shapes.present.any())

    def has_field(self, wanted: str) -> bool:
        """Whether a name means one of the fields."""
        return match_name(wanted, self.fields) is not None

    def field(self, wanted: str) -> str:
        """The field that a user's name for it means."""
        return find_name(wanted, self.fields, f"The layer '{self.name}'")

    def require_free(self, names: Iterable[str], parameter: str) -> None:
        """Refuse new fields whose names are taken."""
        taken = {field.casefold() for field in self.fields}
        for name in names:
            if not name.strip():
                raise InputError(f"{parameter} must not be blank.")
            if name.casefold() in taken:
                raise InputError(
                    f"The layer '{self.name}' already has a field '{name}'. "
                    f"Choose another {parameter}."
                )
            taken.add(name.casefold())

    def frame(self, wanted: Iterable[str]) -> pd.DataFrame:
        """Some fields, under the names that they were asked for by."""
        fields = {name: self.field(name) for name in wanted}
        if not fields:
            return pd.DataFrame(index=range(len(self)))
        with self.batches(list(dict.fromkeys(fields.values())), geometry=False) as batches:
            table = batches.read_all()
        return pa.table({name: table[field] for name, field in fields.items()}).to_pandas()

    def column(self, wanted: str) -> pd.Series:
        """One field."""
        return self.frame([wanted])[wanted]

    def numbers(self, wanted: str) -> Floats:
        """A field as floats."""
        return numbers(self.column(wanted))

    def counts(self, wanted: str | None) -> Floats:
        """How many buildings each row stands for: a field, or else one."""
        counts = self.numbers(wanted) if wanted else np.ones(len(self))
        if (counts < 0).any():
            raise InputError(f"Row {np.argmax(counts < 0) + 1} of '{wanted}' is negative.")
        return counts

    def labels(self, wanted: str | None) -> list[str]:
        """What to call each row in a report: a field, or one with 'name' in it, or its number."""
        named = [field for field in self.fields if "name" in field.casefold()]
        frame = self.frame([wanted] if wanted else named)
        if not frame.shape[1]:
            return [f"Row {row + 1}" for row in range(len(self))]
        return [str(cell) for cell in frame[frame.nunique().idxmax()].astype(object).fillna("")]

    @cached_property
    def shapes(self) -> Shapes:
        """The geometry, with curves as lines."""
        if not self.has_geometry:
            raise InputError(
                f"The layer '{self.name}' has no geometry. "
                "A table needs columns named lon and lat, or WKT."
            )
        if not self.crs:
            raise InputError(f"The layer '{self.name}' has no CRS. Set one in its properties.")
        crs = CRS.from_user_input(self.crs)
        options = {"columns": [], "return_fids": True, "use_pyarrow": True}
        with pyogrio.open_arrow(self.path, self.table, **options) as (_, batches):
            return Shapes.joined(
                [self._decoded(batch.column(0), batch.column(1), crs) for batch in batches], crs
            )

    def _decoded(self, fids: pa.Array, encoded: pa.Array, crs: CRS) -> Shapes:
        xy, path_starts, kinds, row_starts, failed = wkb.decode(encoded)
        if failed.any():
            # GDAL's row-by-row reader turns curves and big-endian WKB into plain geometry.
            plain, wanted = encoded.to_numpy(zero_copy_only=False), fids.to_numpy()[failed]
            plain[failed] = pyogrio.raw.read(
                self.path, self.table, columns=[], fids=wanted, force_2d=True
            )[2]
            xy, path_starts, kinds, row_starts, failed = wkb.decode(
                pa.array(plain, pa.large_binary())
            )
        if failed.any():
            raise InputError(
                f"Feature {fids[int(failed.argmax())]} of '{self.name}' is no point, line or polygon."
            )
        return Shapes(xy, path_starts, kinds, row_starts, crs)

    @contextmanager
    def batches(
        self, fields: list[str] | None = None, geometry: bool = True
    ) -> Iterator[pa.RecordBatchReader]:
        """The rows as they are stored: the fields, then any geometry."""
        with_key = self.own_key in (self.fields if fields is None else fields)
        with pyogrio.open_arrow(
            self.path,
            self.table,
            self.encoding,
            columns=fields and [field for field in fields if field != self.own_key],
            read_geometry=geometry,
            return_fids=with_key,
            use_pyarrow=True,
            datetime_as_string=True,
        ) as (_, reader):
            schema = pa.schema(_plain(field) for field in reader.schema)

            def as_seen(batch: pa.RecordBatch) -> pa.RecordBatch:
                columns = [_codes(column) for column in batch.columns]
                if self.hidden_key and geometry and self.has_geometry:
                    # QGIS's writer stores a missing geometry as an empty one.
                    empty = pc.or_(
                        pc.less_equal(pc.binary_length(columns[-1]), 9),
                        pc.equal(columns[-1], _EMPTY_POINT),
                    )
                    columns[-1] = pc.if_else(empty, None, columns[-1])
                return pa.record_batch(columns, schema)

            yield pa.RecordBatchReader.from_batches(schema, map(as_seen, reader))


def _plain(field: pa.Field) -> pa.Field:
    """A field without its coded-value domain, which the output would not have."""
    metadata = {k: v for k, v in (field.metadata or {}).items() if k != b"GDAL:OGR:domain_name"}
    kind = field.type.index_type if pa.types.is_dictionary(field.type) else field.type
    return pa.field(field.name, kind, metadata=metadata)


def _codes(column: pa.Array) -> pa.Array:
    return column.indices if pa.types.is_dictionary(column.type) else column
