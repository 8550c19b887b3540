"""A job's output layers: the input's rows, untouched, with new fields after them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..arrays import Floats, Integers
from ..dates import iso
from .cells import as_text
from .geopackage import batches_of, copy_geometry_type, write_geopackage
from .layers import Layer
from .styles import Style


@dataclass(frozen=True)
class Field:
    """A new field, with the alias that QGIS shows for it."""

    name: str
    alias: str
    values: pa.Array
    metadata: dict[str, str] | None = None

    @classmethod
    def real(cls, name: str, alias: str, values: Floats) -> "Field":
        """Decimal numbers, with NULL for NaN."""
        return cls(name, alias, pa.array(values, pa.float64(), mask=~np.isfinite(values)))

    @classmethod
    def whole(cls, name: str, alias: str, values: Floats) -> "Field":
        """Whole numbers, with NULL for NaN."""
        integers = np.nan_to_num(values).astype(np.int32)
        return cls(name, alias, pa.array(integers, mask=np.isnan(values)))

    @classmethod
    def time(cls, name: str, alias: str, seconds: Floats) -> "Field":
        """Times in UTC, with NULL for NaN."""
        texts = pa.array(iso(np.nan_to_num(seconds)), pa.string(), mask=np.isnan(seconds))
        return cls(name, alias, texts, {"GDAL:OGR:type": "DateTime"})

    @property
    def definition(self) -> pa.Field:
        """The field's place in a schema."""
        return pa.field(self.name, self.values.type, metadata=self.metadata)

    @classmethod
    def text(cls, name: str, alias: str, codes: Integers, texts: Sequence[str | None]) -> "Field":
        """The text that each code stands for, with NULL for -1."""
        return cls(name, alias, pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0)))


@dataclass
class LayerOutput:
    """Where a job writes a layer. `details` tells the plugin how to show it."""

    path: Path
    table: str = "result"
    indexed: bool = True
    for_spreadsheet: bool = False
    details: dict[str, Any] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)

    def append(
        self,
        layer: Layer,
        fields: Sequence[Field],
        style: Style | None = None,
        names: Mapping[str, str] | None = None,
        replaced: Mapping[str, pa.Array] | None = None,
    ) -> None:
        """Write the layer's rows with more fields.

        `names` keeps only some fields, under new names, and `replaced` gives some new values.
        """
        names = {name: name for name in layer.fields} if names is None else names
        self.metadata = layer.metadata | self.metadata
        replaced, key = replaced or {}, _usable_key(layer)
        key = None if key is None or key in replaced else names.get(key)
        geometry_type = layer.info["geometry_type"]
        if layer.info["driver"] == "ESRI Shapefile" and geometry_type.startswith(("Line", "Poly")):
            geometry_type = "Multi" + geometry_type
        with layer.batches() as reader:
            # Each column of the result: a position in the input, or all of its new values.
            columns: list[tuple[pa.Field, int | pa.Array]] = [
                (pa.field(names[old], replaced[old].type), replaced[old])
                if old in replaced
                else (reader.schema[at].with_name(names[old]), at)
                for at, old in enumerate(layer.fields)
                if old in names
            ]
            columns += [(new.definition, new.values) for new in fields]
            columns += [(reader.schema[-1], len(reader.schema) - 1)] * layer.has_geometry
            schema = pa.schema(definition for definition, _ in columns)

            def extended() -> Iterator[pa.RecordBatch]:
                done = 0
                for batch in reader:
                    arrays = [
                        batch.column(each)
                        if isinstance(each, int)
                        else each.slice(done, len(batch))
                        for _, each in columns
                    ]
                    done += len(batch)
                    yield pa.record_batch(arrays, schema)

            self._write(schema, extended(), geometry_type, layer.crs, key, fields, style)
        if layer.has_geometry and layer.info["driver"] == "GPKG":
            copy_geometry_type(layer.path, layer.info["layer_name"], self.path)

    def create(
        self,
        fields: Sequence[Field],
        wkb: Any = None,
        geometry_type: str | None = None,
        crs: str | None = None,
        style: Style | None = None,
    ) -> None:
        """Write a layer of new rows."""
        table = pa.table(
            [new.values for new in fields], schema=pa.schema(new.definition for new in fields)
        )
        geometry = None if wkb is None else pa.array(wkb, pa.binary())
        self._write(*batches_of(table, geometry), geometry_type, crs, None, fields, style)

    def _write(
        self,
        schema: pa.Schema,
        batches: Iterable[pa.RecordBatch],
        geometry_type: str | None,
        crs: str | None,
        key: str | None,
        fields: Sequence[Field],
        style: Style | None,
    ) -> None:
        if self.for_spreadsheet:
            names = as_text(pa.array(schema.names)).to_pylist()
            schema = pa.schema(
                each.with_name(name) for each, name in zip(schema, names, strict=True)
            )
            batches = (pa.record_batch([*map(as_text, batch.columns)], schema) for batch in batches)
        recorded = json.dumps(self.metadata) if self.metadata else ""
        id_column = write_geopackage(
            self.path, self.table, schema, batches, geometry_type, crs, key, self.indexed, recorded
        )
        self.details = {
            "aliases": {new.name: new.alias for new in fields if new.alias},
            "style": style,
            "recorded": recorded,
            "added_key": None if key else id_column,
        }


def _usable_key(layer: Layer) -> str | None:
    """The layer's key, if storing it as the GeoPackage's ids keeps every row and their order."""
    if layer.own_key or layer.key not in layer.fields:
        return layer.own_key
    ids = layer.column(layer.key)
    rising = ids.dtype.kind == "i" and (np.diff(ids, prepend=0) > 0).all()
    return layer.key if rising else None
