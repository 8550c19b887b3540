"""Where the public data is. Tests that need it skip without it."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("DAMAGECAST_DATA", Path(__file__).parents[2] / "shared/data")).resolve()
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="DAMAGECAST_DATA is not there")
