"""Writes an MLServer model folder. Runs in MLServer's environment: mlserver_model.py CSV FOLDER"""

import json
import sys
from pathlib import Path

import joblib
import numpy as np
from sklearn.linear_model import LinearRegression

table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
folder = Path(sys.argv[2])
folder.mkdir(exist_ok=True)
joblib.dump(LinearRegression().fit(table[:, :-1], table[:, -1]), folder / "model.joblib")

model = {"name": "linear", "implementation": "mlserver_sklearn.SKLearnModel"}
(folder / "model-settings.json").write_text(json.dumps(model))
# Without the access log and the metrics it answers faster.
(folder / "settings.json").write_text(json.dumps({"debug": False, "metrics_endpoint": None}))
