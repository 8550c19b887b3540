"""Run a folder of studies: studies.py validation|speed [STUDY ...]. Writes under build."""

import importlib
import pkgutil
import shutil
import sys
import time
from pathlib import Path

from tools import session

from .ledger import DATA, ROOT, Ledger


def main(kind: str, *wanted: str) -> int:
    if not DATA.is_dir():
        sys.exit(f"Set DAMAGECAST_DATA to the folder of public data; '{DATA}' is not one.")
    session.start()
    studies = [
        module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name(kind))])
    ]
    missed = 0
    for name in wanted or studies:
        ledger = Ledger(ROOT / "build" / kind / name)
        shutil.rmtree(ledger.folder, ignore_errors=True)
        ledger.folder.mkdir(parents=True)
        print(f"\n## {name}", flush=True)
        started = time.perf_counter()
        importlib.import_module(f"{__package__}.{kind}.{name}").run(ledger)
        print(f"({time.perf_counter() - started:.0f} s)")
        missed += ledger.missed
    print(f"\n{missed} targets missed")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
