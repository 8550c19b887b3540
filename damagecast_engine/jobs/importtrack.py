"""Import a cyclone's track."""

from functools import partial
from pathlib import Path
from typing import Any

from ..cyclones.fixes import choose
from ..cyclones.track_tables import read_any_table
from ..feedback import Feedback
from ..io.outputs import LayerOutput
from ..io.tracks import read_track_file, write_track_layer


def run(
    file: Path,
    storm: str | None,
    run: str | None,
    aid: str | None,
    columns: list[list[str]],
    wind_unit: str,
    radius_unit: str,
    averaging: str,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Write a point for each fix of the chosen storm and run."""
    other_table = partial(
        read_any_table,
        mapping=columns,
        wind_unit=None if wind_unit == "auto" else wind_unit,
        radius_unit=None if radius_unit == "auto" else radius_unit,
        ten_minute=averaging == "10_minutes",
        feedback=feedback,
    )
    fixes = choose(read_track_file(file, aid, other_table), storm, run)
    members = fixes.groupby("storm")["member"].transform("nunique").to_numpy()
    fixes["members"] = fixes["members"].where(fixes["members"] > members, members)
    write_track_layer(output, fixes)
    return {"FIXES": len(fixes), "MEMBERS": int(fixes["members"].max())}
