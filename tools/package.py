"""Build the plugin's zip from the files that git tracks: package.py ZIP."""

import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONTENT = (
    "__init__.py plugin.py metadata.txt pyproject.toml LICENSE README.md CHANGELOG.md "
    "algorithms bridge ui damagecast_engine resources i18n docs"
)


def main(destination: Path) -> None:
    command = ["git", "ls-files", "-z", "--", *CONTENT.split()]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")[:-1]
    destination.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(destination, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.write(ROOT / name, f"damagecast/{name}")
    print(destination)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
