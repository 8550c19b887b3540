"""Limits on inputs, set above real use. docs/limits.md lists them."""

from .errors import InputError

STATES = 20
FEATURES = 500
CATEGORIES = 100_000
MODEL_COLUMNS = 20_000
MODEL_BYTES = 2_000_000_000
MODEL_JSON_BYTES = 64_000_000
FILE_BYTES = 1_000_000_000
GRID_CELLS = 50_000_000
GRID_POLYGONS = 2_000_000
SHARE_CLASSES = 60
TRACK_FIXES = 200_000
TRACK_DAYS = 120
ROOF_EXAMPLES = 50_000
SAMPLE_BUILDINGS = 20_000_000


def require_at_most(limit: int, count: float, what: str, advice: str = "") -> None:
    """Refuse an input that is past a limit."""
    if count > limit:
        raise InputError(
            f"{count:,.0f} {what} are more than the limit of {limit:,}. {advice}".strip()
        )
