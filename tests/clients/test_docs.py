"""The Python examples of the docs run as written, from the project's root."""

import re
from pathlib import Path

import pytest

from service import URL

ROOT = Path(__file__).parents[2]


def run(page):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    names = {}
    exec(code.replace("localhost:8080", URL.removeprefix("http://")), names)
    return names


@pytest.fixture(autouse=True)
def in_root(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_clients():
    names = run("docs/clients.md")
    assert len(names["scored"]) == len(names["customers"])
    assert names["priced"].columns == ["house_id", "prediction", "lower", "upper", "warning"]
    assert names["result"].as_numpy("predictions").tolist() == [[b"Yes"], [b"No"]]


def test_export():
    run("docs/clients.md")
    assert run("docs/export.md")["labels"].tolist() == [["Yes"], ["No"]]
