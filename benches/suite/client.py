"""HTTP clients that cost as little as they can: sendfile for one request, wrk for many."""

import re
import subprocess
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

import orjson

from .bodies import Body
from .settings import BENCHES

HOST = "127.0.0.1"
TIMEOUT_SECONDS = 300
CONNECTIONS = 32


class BenchmarkError(Exception):
    """A row has no figure: a request failed, or the two sides disagree."""


@dataclass(frozen=True)
class Client:
    port: int

    def send(self, path: str, body: Body | None = None, accept: str = "*/*") -> bytes:
        """The whole answer, unparsed."""
        with closing(HTTPConnection(HOST, self.port, timeout=TIMEOUT_SECONDS)) as connection:
            if body is None:
                connection.request("GET", path, headers={"Accept": accept})
            else:
                length = str(body.path.stat().st_size)
                headers = body.headers | {"Content-Length": length, "Accept": accept}
                connection.request("POST", path, headers=headers)
                with body.path.open("rb") as file:
                    connection.sock.sendfile(file)
            response = connection.getresponse()
            answer = response.read()
        if response.status >= 300:
            raise BenchmarkError(f"{path} answered {response.status}: {answer[:300]!r}")
        return answer

    def json(self, path: str, body: Body | None = None) -> dict[str, Any]:
        return dict(orjson.loads(self.send(path, body)))

    def requests_a_second(self, path: str, body: Body, seconds: float) -> float:
        load = ["-t1", f"-c{CONNECTIONS}", f"-d{max(1, round(seconds))}s"]
        script = ["-s", str(BENCHES / "post.lua"), f"http://{HOST}:{self.port}{path}"]
        arguments = ["--", str(body.path), body.headers["Content-Type"]]
        report = subprocess.check_output(["wrk", *load, *script, *arguments], text=True)
        rate = re.search(r"Requests/sec:\s*([\d.]+)", report)
        if not rate or "Non-2xx" in report or "Socket errors" in report:
            raise BenchmarkError(f"requests to {path} failed under load: {report}")
        return float(rate[1])
