"""Make an environment from conda-forge: conda_install.py FOLDER PACKAGE..."""

import asyncio
import os
import shutil
import subprocess
import sys


async def with_rattler(folder: str, packages: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


def main(folder: str, packages: list[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if shutil.which("micromamba"):
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        subprocess.run(
            ["micromamba", "create", *options, "--prefix", folder, *packages], check=True
        )
    else:
        asyncio.run(with_rattler(folder, packages))
        os._exit(0)  # rattler's threads can crash the interpreter as it shuts down.


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
