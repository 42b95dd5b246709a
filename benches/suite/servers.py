"""Starts each server on loopback, and stops it again."""

import itertools
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import environment
from .client import HOST, BenchmarkError, Client
from .settings import BENCHES, Settings

START_SECONDS = 90
STOP_SECONDS = 5
PORTS = 50


@dataclass(frozen=True)
class Server(Client):
    pid: int


def peak_megabytes(pid: int | str = "self") -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024 / 1e6


class Servers:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.ports = itertools.cycle(range(settings.port, settings.port + PORTS))

    @cached_property
    def binary(self) -> Path:
        return (self.settings.binary or environment.release_binary()).resolve()

    def regressd(self, store: str = "memory") -> AbstractContextManager[Server]:
        port = next(self.ports)
        command = [str(self.binary), "--listen", f"{HOST}:{port}", "--store", store]
        return self.start("regressd", command, port, "/healthz")

    def python(self, workers: int = 1, model: str = "") -> AbstractContextManager[Server]:
        """The Python stack. Every worker starts with `model`, since they share no memory."""
        port = next(self.ports)
        command = [sys.executable, "-m", "uvicorn", "rival.app:app", f"--app-dir={BENCHES}"]
        command += [f"--host={HOST}", f"--port={port}", f"--workers={workers}"]
        command += ["--loop=uvloop", "--http=httptools", "--lifespan=off", "--no-access-log"]
        command += ["--no-proxy-headers", "--no-server-header", "--no-date-header"]
        return self.start("python", command, port, "/healthz", {"PRELOADED_MODEL": model})

    @contextmanager
    def start(
        self,
        name: str,
        command: Sequence[str],
        port: int,
        probe: str,
        variables: dict[str, str] | None = None,
    ) -> Iterator[Server]:
        log = self.settings.work / f"{name}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                stdout=output,
                stderr=output,
                process_group=0,
                cwd=self.settings.work,
                env=os.environ | (variables or {}),
            )
        try:
            server = Server(port, process.pid)
            deadline = time.monotonic() + START_SECONDS
            while not _answers(server, probe):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchmarkError(f"{name} did not start; see {log}")
                time.sleep(0.05)
            yield server
        finally:
            _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """MLServer can wait for ever on the requests that wrk left behind, so its group is killed."""
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(server: Server, probe: str) -> bool:
    with suppress(OSError, BenchmarkError):
        server.send(probe)
        return True
    return False
