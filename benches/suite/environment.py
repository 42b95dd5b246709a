"""Makes what the benchmark runs on: virtual environments and the release binary."""

import json
import subprocess
import venv
from pathlib import Path

from .settings import BENCHES, PROJECT


def python_with(requirements: str, work: Path) -> Path:
    """An interpreter with these requirements, installed again only when they change."""
    wanted = BENCHES / requirements
    folder = work / f"venv-{wanted.stem}"
    python, installed = folder / "bin" / "python", folder / requirements
    if not installed.exists() or installed.read_text() != wanted.read_text():
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python


def release_binary() -> Path:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    build = subprocess.run(command, cwd=PROJECT, check=True, stdout=subprocess.PIPE, text=True)
    messages = map(json.loads, build.stdout.splitlines())
    return next(Path(each["executable"]) for each in messages if each.get("executable"))
