"""Tables as people save them: delimited text and spreadsheets."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import InputError
from ..limits import FILE_BYTES, require_at_most
from ..names import canonical
from .cells import typed_columns

SPREADSHEETS = (".xlsx", ".ods", ".xls")
_DELIMITERS = ",;\t|"
_HEAD_ROWS = 60
_TOTALS = ("total", "totals", "grand total", "sum")

csv.field_size_limit(1 << 30)  # A cell may hold a coastline as WKT.


def read_bytes(path: str | Path) -> bytes:
    """A file's content, unzipped if its name ends in .gz."""
    path = Path(path)
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = bytes(file.read(FILE_BYTES + 1))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"'{path.name}' cannot be read: {error}.") from None
    require_at_most(FILE_BYTES, len(content), f"bytes in '{path.name}'")
    return content


def decode(content: bytes, name: str) -> str:
    """UTF-8 text, with any line endings."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"'{name}' is not UTF-8 text. Save it again as UTF-8.") from None


def read_table(path: str | Path, sheet: str | None = None) -> pa.Table:
    """The table below any title, without empty rows, with numbers as numbers."""
    path = Path(path)
    if path.suffix.lower() in SPREADSHEETS:
        return _tidy(_sheet_cells(path, sheet), path.name, ",")
    return parse_table(decode(read_bytes(path), path.name), path.name)


def parse_table(text: str, name: str, wanted: Sequence[str] | None = None) -> pa.Table:
    """Like `read_table`, for delimited text in memory, and perhaps only some of its columns."""
    delimiter, width, title_lines = _layout(text)
    ragged = []

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(delimiter + " \t"):
            ragged.append(row)
        return "skip"

    names = [str(column) for column in range(width)]
    body = text.split("\n", title_lines)[-1].encode()
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(body + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 26),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=skip
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise InputError(f"'{name}' is not a table: {error}.") from None
    if ragged:
        row = ragged[0]
        raise InputError(
            f"Line {row.number + title_lines} of '{name}' has {row.actual_columns} cells, "
            f"but the table has {width} columns: '{row.text[:60]}'."
        )
    if wanted:
        cells = cells.select(
            [at for at, cell in enumerate(cells.columns) if cell[0].as_py() in wanted]
        )
    return _tidy(cells, name, delimiter)


def _layout(text: str) -> tuple[str, int, int]:
    """The delimiter that gives the most regular rows, their width, and the lines above them."""
    best = (False, 0, False, 0), (",", 1, 0)
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text[:2_000_000].replace("\0", "")), delimiter=delimiter)
        rows, line = [], 0
        for row in islice(reader, _HEAD_ROWS):
            if any(cell.strip() for cell in row):
                rows.append((len(row), line))
            line = reader.line_num
        if rows:
            counts = Counter(width for width, _ in rows)
            width = max(
                counts, key=lambda width: (width > 1 or len(counts) == 1, counts[width], width)
            )
            if counts[width] * 4 < counts[1]:
                width = 1
            # Decimal commas are regular too, but the header has none.
            score = (width > 1, counts[width], delimiter != ",", width)
            if score > best[0]:
                best = score, (delimiter, width, next(at for size, at in rows if size == width))
    return best[1]


def _sheet_cells(path: Path, sheet: str | None) -> pa.Table:
    try:
        _, cells = pyogrio.read_arrow(
            path,
            sheet or 0,
            HEADERS="DISABLE",
            FIELD_TYPES="STRING",
        )
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"'{path.name}' cannot be read as a spreadsheet: {error}") from None
    return cells


def _tidy(cells: pa.Table, name: str, delimiter: str) -> pa.Table:
    columns = [pc.utf8_trim_whitespace(column.fill_null("")) for column in cells.columns]
    filled = np.sum([pc.not_equal(column, "").to_numpy() for column in columns], axis=0)
    if not columns or not filled.any():
        raise InputError(f"'{name}' is empty.")
    # A title fills a cell or two, and the header nearly as many as the fullest row.
    header = int((filled > 0.67 * filled[:_HEAD_ROWS].max() - 0.5).argmax())
    header += int((filled[header:] >= min(2, filled.max())).argmax())
    keep = filled > 0
    keep[: header + 1] = False
    named: dict[str, pa.ChunkedArray] = {}
    for position, column in enumerate(columns, 1):
        title, column = " ".join(column[header].as_py().split()), column.filter(keep)
        if title or pc.any(pc.not_equal(column, "")).as_py():
            title = title or f"field_{position}"
            if title.casefold() in (other.casefold() for other in named):
                raise InputError(f"'{name}' has two columns named '{title}'. Rename one.")
            named[title] = column
    table = pa.table(typed_columns(named, delimiter))
    if _ends_with_totals(table):
        return pa.table(typed_columns({k: cells[:-1] for k, cells in named.items()}, delimiter))
    return table


def _ends_with_totals(table: pa.Table) -> bool:
    """The word "total" can also be a damage state, so the row must hold a column's sum too."""
    if len(table) < 3 or canonical(table[0][-1].as_py()).rstrip(":") not in _TOTALS:
        return False
    numeric = (cells.to_numpy() for cells in table.columns if not pa.types.is_string(cells.type))
    return (
        any(
            np.count_nonzero(np.nan_to_num(values)) > 2
            and np.isclose(np.nansum(values[:-1]), values[-1])
            for values in numeric
        )
        and not pc.any(pc.equal(table[0][:-1], table[0][-1])).as_py()
    )
