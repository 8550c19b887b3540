"""The manual says what the toolbox does."""

import re
import subprocess
from pathlib import Path

import pytest

from tools import reference, session, strings

ROOT = Path(__file__).parents[2]


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run `make reference`."


@pytest.mark.parametrize("hazard", ["hurricane", "typhoon", "earthquake", "flood"])
def test_a_walk_through_makes_the_files_that_it_names(hazard, tmp_path):
    page = (ROOT / f"docs/{hazard}.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    run = {"cwd": tmp_path, "env": session.with_profile(), "capture_output": True, "text": True}
    finished = subprocess.run(["bash", "-ec", script], **run)
    assert finished.returncode == 0, finished.stderr
    files = re.findall(r"[\w/]+\.(?:gpkg|html|dcmodel|tif|csv|xml)", page)
    assert len(files) > 3
    assert [name for name in files if not (tmp_path / name).exists()] == []


def test_links_lead_to_files():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_titles_labels_help_and_messages_are_offered_for_translation():
    offered = strings.texts()
    assert {"Import model", "Observed damage", "Load the sample town"} <= set(offered)
    assert any(text.startswith("Makes a model from published curves") for text in offered)
