"""The shell commands of the README and the guides run as written, and print what is shown."""

import re
import subprocess
from pathlib import Path

import pytest

from service import URL

ROOT = Path(__file__).parents[2]
# The Python package's own tests run the guide to Spark.
GUIDES = [page for page in ROOT.glob("docs/guides/*.md") if page.name != "spark.md"]
PAGES = ["README.md", *sorted(f"docs/guides/{page.name}" for page in GUIDES)]
STRICT = 'set -euo pipefail; curl() { command curl -sS --fail-with-body "$@" && echo; }\n'


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


@pytest.mark.parametrize("page", PAGES)
def test_page(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = STRICT + blocks(page, "sh").replace("localhost:8080", URL.removeprefix("http://"))
    run = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stdout + run.stderr

    shown = blocks(page, "text").splitlines()
    assert shown
    printed = iter(run.stdout.splitlines())
    for line in shown:
        # An ellipsis stands for anything, and lines may be left out but not reordered.
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, text) for text in printed), (
            f"{line}\nis not in\n{run.stdout}"
        )
