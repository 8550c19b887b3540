"""Deciding which columns of text are numbers, whichever decimal mark the table uses."""

import pyarrow as pa
import pyarrow.compute as pc

from ..columns import BLANKS

_FORMULA = r"(?:[=+@\t\r]|-.|of:=)"
_EXPONENT = r"([eE][-+]?\d+)?"
_CODE = r"^0\d|^\d{19,}$"  # Postcodes and long ids would not survive as numbers.


def _number(mark: str) -> str:
    group = "[,' \u00a0\u202f]" if mark == "." else "[.' \u00a0\u202f]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return rf"^[-+]?({whole}(\{mark}\d*)?|\{mark}\d+){_EXPONENT}$"


def _all_match(column: pa.ChunkedArray, pattern: str) -> bool:
    # The first rows settle most columns of text.
    parts = (column[:100], column)
    return all(pc.all(pc.match_substring_regex(p, pattern), min_count=0).as_py() for p in parts)


def typed_columns(
    columns: dict[str, pa.ChunkedArray], delimiter: str
) -> dict[str, pa.ChunkedArray]:
    """Numbers where every cell is one, and NULL for blanks. Ambiguous numbers stay text."""
    blanks = pa.array([form for word in BLANKS for form in (word, word.upper(), "NaN")])
    values, marks = {}, {}
    for name, column in columns.items():
        cells = pc.if_else(pc.is_in(column, blanks), None, column)
        fitting = {mark for mark in ".," if _all_match(cells, _number(mark))}
        # Null, not false, where every cell is blank.
        if fitting and pc.any(pc.match_substring_regex(cells, _CODE)).as_py() is False:
            values[name], marks[name] = cells, fitting
    certain = {mark for fitting in marks.values() if len(fitting) == 1 for mark in fitting}
    # Between commas, "1,2" is a list unless nothing speaks for the point.
    comma = "." not in certain and ("," in certain or delimiter == ";")
    result = {}
    for name, column in columns.items():
        fitting = marks.get(name, set())
        mark = "," if "," in fitting and (comma or "." not in fitting) else "."
        has_comma = name in values and pc.any(pc.match_substring(values[name], ",")).as_py()
        if not certain and not has_comma:
            mark = "."
        ambiguous = has_comma and not certain and not comma
        listed = mark == "," and delimiter == "," and "." in certain
        if not fitting or ambiguous or listed:
            marked = pc.any(pc.starts_with(column, "'")).as_py()
            result[name] = pc.if_else(
                pc.equal(column, ""), None, as_typed(column) if marked else column
            )
        else:
            result[name] = _parse(values[name], mark)
    return result


def _parse(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    digits = pc.replace_substring_regex(cells, rf"^\+|[^-+\deE\{mark}]", "")
    if _all_match(digits, r"^-?\d{1,18}$"):
        return digits.cast(pa.int64())
    return pc.replace_substring(digits, mark, ".").cast(pa.float64())


def as_text(cells: pa.Array) -> pa.Array:
    """Text with an apostrophe before anything that a spreadsheet would run as a formula."""
    if not pa.types.is_string(cells.type):
        return cells
    risky = pc.and_not(
        pc.match_substring_regex(cells, f"^'*{_FORMULA}"),
        pc.match_substring_regex(cells, _number(".")),
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def as_typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The inverse of `as_text`."""
    return pc.replace_substring_regex(cells, f"^'('*{_FORMULA})", r"\1")
