"""A real PostGIS, which the test starts on a socket of its own."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from qgis.core import QgsVectorLayer

from tests.plugin.layers import houses, names, opened, refused, values
from tools.session import run

PROGRAMS = Path(__file__).parents[2] / ".env/postgis/bin"


@pytest.fixture(scope="module")
def database():
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [PROGRAMS / program, *arguments]
            subprocess.run(
                command, user=user, cwd=folder, env={}, check=True, stdout=subprocess.DEVNULL
            )

        call("initdb", "-D", "data", "-U", "tester", "-E", "UTF8", "--no-sync")
        call(
            "pg_ctl",
            "-D",
            "data",
            "-o",
            f"-k {folder} -c listen_addresses=''",
            "-l",
            "log",
            "start",
        )
        call("psql", "-h", folder, "-U", "tester", "postgres", "-c", "CREATE EXTENSION postgis")
        yield f"dbname='postgres' host={folder} user='tester'"
        call("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def table(database, name):
    return opened(QgsVectorLayer(f'{database} table="public"."{name}" (geom)', name, "postgres"))


def test_output_input_and_write_back(database):
    address = f'postgres://{database} table="public"."houses" (geom)'
    run("buildingdensity", INPUT=houses(), RADIUS=25, OUTPUT=address)
    stored = table(database, "houses")
    assert (values(stored, "name"), values(stored, "neighbours")) == (["a", "b", "c"], [1, 2, 1])

    result = run("buildingdensity", INPUT=stored, RADIUS=90, OUTPUT_FIELD="wider")
    assert names(result) == [*names(stored), "wider"]
    run("writeback", INPUT=result["OUTPUT"], LAYER=stored, FIELDS="wider")
    assert values(table(database, "houses"), "wider") == [2, 2, 2]

    with refused("also an input"):
        run("buildingdensity", INPUT=stored, OUTPUT_FIELD="again", OUTPUT=address)
