"""One-row inference over the Open Inference Protocol, beside MLServer with scikit-learn."""

import os
import subprocess
from collections.abc import Callable

import orjson

from .. import environment
from ..client import HOST
from ..datasets import generate
from ..measure import Bench, Result, Row, require_agreement
from ..requests import fitted
from ..settings import BENCHES
from .throughput import TRAINING


def _infer(bench: Bench) -> Callable[[], Result]:
    settings, frame = bench.settings, generate(TRAINING)
    table = bench.bodies.table(TRAINING, "Arrow")
    values = frame.drop("y").row(0)
    tensor = {"name": "input", "shape": [1, len(values)], "datatype": "FP64", "data": values}
    request = bench.bodies.literal("infer.json", orjson.dumps({"inputs": [tensor]}))

    python = settings.mlserver_python or environment.python_with(
        "requirements-mlserver.txt", settings.work
    )
    folder = settings.work / "mlserver"
    csv = bench.bodies.table(TRAINING, "CSV").path
    subprocess.run([python, BENCHES / "rival" / "mlserver_model.py", csv, folder], check=True)

    def measure() -> Result:
        path = f"/v2/models/{fitted(bench.ours, TRAINING, table)}/infer"
        expected = bench.ours.json(path, request)["outputs"][0]["data"]
        ours = bench.ours.requests_a_second(path, request, settings.seconds)

        command = [str(python.absolute().with_name("mlserver")), "start", str(folder)]
        path, rivals = "/v2/models/linear/infer", []
        for workers in (0, os.cpu_count()):
            port = next(bench.servers.ports)
            variables = {
                "MLSERVER_HOST": HOST,
                "MLSERVER_HTTP_PORT": str(port),
                "MLSERVER_GRPC_PORT": str(next(bench.servers.ports)),
                "MLSERVER_METRICS_PORT": str(next(bench.servers.ports)),
                "MLSERVER_PARALLEL_WORKERS": str(workers),
            }
            probe = "/v2/models/linear/ready"
            with bench.servers.start("mlserver", command, port, probe, variables) as server:
                require_agreement(expected, server.json(path, request)["outputs"][0]["data"])
                rate = server.requests_a_second(path, request, settings.seconds)
                rivals.append((rate, f"MLServer, parallel_workers={workers}"))
        return Result("/s", ours, *max(rivals), 30)

    return measure


ROWS = [Row("One-row /v2 inference, 20 features", _infer)]
